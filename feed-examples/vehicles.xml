<?xml version="1.0" encoding="UTF-8"?>
<feed xmlns="https://find-it.es/feed/1.0" version="1.0">
  <merchant>
    <slug>autoplats</slug>
    <name>Autoplats</name>
  </merchant>
  <generated_at>2027-03-01T09:30:00Z</generated_at>
  <currency>EUR</currency>
  <language>en</language>
  <country>EE</country>
  <vertical>vehicles</vertical>
  <items>
    <item>
      <external_id>A-5521</external_id>
      <title>Škoda Octavia Combi 2.0 TDI, 2021</title>
      <description>One owner, full service history, two sets of wheels.</description>
      <category_path>Cars/Estate</category_path>
      <url>https://autoplats.example/a-5521</url>
      <images>
        <image>
          <url>https://autoplats.example/pictures/a-5521.webp</url>
          <alt>Škoda Octavia Combi 2.0 TDI, 2021</alt>
        </image>
      </images>
      <price>18900</price>
      <availability>in_stock</availability>
      <condition>used</condition>
      <identifiers>
        <vin>TMBJJ8NX0MY000417</vin>
      </identifiers>
      <attributes>
        <make>Škoda</make>
        <model>Octavia</model>
        <year>2021</year>
        <mileage_km>86400</mileage_km>
        <fuel>diesel</fuel>
        <transmission>automatic</transmission>
        <body_type>wagon</body_type>
        <drive>fwd</drive>
        <power_kw>110</power_kw>
        <city>Tartu</city>
        <features>
          <feature>Tow bar</feature>
          <feature>Heated seats</feature>
        </features>
      </attributes>
    </item>
    <item>
      <external_id>A-5560</external_id>
      <title>Kia Niro EV 64.8 kWh, 2024</title>
      <description>The factory warranty runs until 2031.</description>
      <category_path>Cars/SUV</category_path>
      <url>https://autoplats.example/a-5560</url>
      <images>
        <image>
          <url>https://autoplats.example/pictures/a-5560.webp</url>
          <alt>Kia Niro EV 64.8 kWh, 2024</alt>
        </image>
      </images>
      <price>31500</price>
      <availability>in_stock</availability>
      <condition>used</condition>
      <attributes>
        <make>Kia</make>
        <model>Niro</model>
        <year>2024</year>
        <mileage_km>12150</mileage_km>
        <fuel>electric</fuel>
        <range_km>460</range_km>
        <city>Tallinn</city>
      </attributes>
    </item>
  </items>
</feed>
