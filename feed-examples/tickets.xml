<?xml version="1.0" encoding="UTF-8"?>
<feed xmlns="https://find-it.es/feed/1.0" version="1.0">
  <merchant>
    <slug>piletikassa</slug>
    <name>Piletikassa</name>
  </merchant>
  <generated_at>2027-03-01T09:30:00Z</generated_at>
  <currency>EUR</currency>
  <language>en</language>
  <country>EE</country>
  <vertical>tickets</vertical>
  <items>
    <item>
      <external_id>T-901-A</external_id>
      <title>Midsummer Strings: evening concert</title>
      <description>Two hours, with an interval.</description>
      <category_path>Concerts/Classical</category_path>
      <url>https://piletikassa.example/t-901-a</url>
      <images>
        <image>
          <url>https://piletikassa.example/pictures/t-901-a.webp</url>
          <alt>Midsummer Strings: evening concert</alt>
        </image>
      </images>
      <price>34</price>
      <availability>in_stock</availability>
      <stock>120</stock>
      <identifiers>
        <event_id>midsummer-strings-2027</event_id>
      </identifiers>
      <attributes>
        <starts_at>2027-06-21T19:00:00+03:00</starts_at>
        <venue>Harbour Hall</venue>
        <city>Pärnu</city>
        <event_type>concert</event_type>
        <section>Stalls</section>
        <wheelchair_accessible>true</wheelchair_accessible>
      </attributes>
    </item>
    <item>
      <external_id>T-944</external_id>
      <title>Autumn Cup basketball final</title>
      <description>Doors open an hour before the game.</description>
      <category_path>Sport/Basketball</category_path>
      <url>https://piletikassa.example/t-944</url>
      <images>
        <image>
          <url>https://piletikassa.example/pictures/t-944.webp</url>
          <alt>Autumn Cup basketball final</alt>
        </image>
      </images>
      <price>18.5</price>
      <availability>preorder</availability>
      <attributes>
        <starts_at>2027-10-09T17:30:00+03:00</starts_at>
        <venue>Riverside Arena</venue>
        <city>Tartu</city>
        <event_type>sport</event_type>
      </attributes>
    </item>
  </items>
</feed>
