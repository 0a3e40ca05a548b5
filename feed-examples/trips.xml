<?xml version="1.0" encoding="UTF-8"?>
<feed xmlns="https://find-it.es/feed/1.0" version="1.0">
  <merchant>
    <slug>reisirada</slug>
    <name>Reisirada</name>
  </merchant>
  <generated_at>2027-03-01T09:30:00Z</generated_at>
  <currency>EUR</currency>
  <language>en</language>
  <country>EE</country>
  <vertical>trips</vertical>
  <items>
    <item>
      <external_id>R-4410</external_id>
      <title>A week in Crete, half board</title>
      <description>Flights, transfers and a double room by the sea.</description>
      <category_path>Holidays/Greece</category_path>
      <url>https://reisirada.example/r-4410</url>
      <images>
        <image>
          <url>https://reisirada.example/pictures/r-4410.webp</url>
          <alt>A week in Crete, half board</alt>
        </image>
      </images>
      <price>789</price>
      <availability>in_stock</availability>
      <attributes>
        <destination>Crete</destination>
        <departure_date>2027-09-12</departure_date>
        <return_date>2027-09-19</return_date>
        <origin>Tallinn</origin>
        <trip_type>package</trip_type>
        <nights>7</nights>
        <transport>flight</transport>
        <hotel_stars>4</hotel_stars>
        <board>half_board</board>
        <travellers>1</travellers>
      </attributes>
    </item>
    <item>
      <external_id>R-4502</external_id>
      <title>Two nights on a cruise to Stockholm</title>
      <description>A cabin for two with a window.</description>
      <category_path>Cruises</category_path>
      <url>https://reisirada.example/r-4502</url>
      <images>
        <image>
          <url>https://reisirada.example/pictures/r-4502.webp</url>
          <alt>Two nights on a cruise to Stockholm</alt>
        </image>
      </images>
      <price>129</price>
      <availability>in_stock</availability>
      <attributes>
        <destination>Stockholm</destination>
        <departure_date>2027-11-05</departure_date>
        <origin>Tallinn</origin>
        <trip_type>cruise</trip_type>
        <nights>2</nights>
        <transport>ship</transport>
        <travellers>2</travellers>
      </attributes>
    </item>
  </items>
</feed>
