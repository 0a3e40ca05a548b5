<?xml version="1.0" encoding="UTF-8"?>
<feed xmlns="https://find-it.es/feed/1.0" version="1.0">
  <merchant>
    <slug>linnakodu</slug>
    <name>Linnakodu</name>
  </merchant>
  <generated_at>2027-03-01T09:30:00Z</generated_at>
  <currency>EUR</currency>
  <language>en</language>
  <country>EE</country>
  <vertical>apartments</vertical>
  <items>
    <item>
      <external_id>K-310</external_id>
      <title>Two-room apartment with a balcony in Karlova</title>
      <description>South-facing, in a wooden house renovated in 2019.</description>
      <category_path>Apartments/For sale</category_path>
      <url>https://linnakodu.example/k-310</url>
      <images>
        <image>
          <url>https://linnakodu.example/pictures/k-310.webp</url>
          <alt>Two-room apartment with a balcony in Karlova</alt>
        </image>
      </images>
      <price>142000</price>
      <availability>in_stock</availability>
      <identifiers>
        <cadastre_number>79508:999:0310</cadastre_number>
      </identifiers>
      <attributes>
        <deal_type>sale</deal_type>
        <area_m2>48.6</area_m2>
        <city>Tartu</city>
        <district>Karlova</district>
        <unit>7</unit>
        <rooms>2</rooms>
        <floor>2</floor>
        <total_floors>3</total_floors>
        <year_built>1932</year_built>
        <balcony>true</balcony>
      </attributes>
    </item>
    <item>
      <external_id>K-322</external_id>
      <title>Furnished studio near the harbour</title>
      <description>The rent is for one month, without utilities.</description>
      <category_path>Apartments/For rent</category_path>
      <url>https://linnakodu.example/k-322</url>
      <images>
        <image>
          <url>https://linnakodu.example/pictures/k-322.webp</url>
          <alt>Furnished studio near the harbour</alt>
        </image>
      </images>
      <price>590</price>
      <availability>in_stock</availability>
      <attributes>
        <deal_type>rent</deal_type>
        <area_m2>27</area_m2>
        <city>Tallinn</city>
        <rooms>1</rooms>
        <floor>5</floor>
        <furnished>true</furnished>
        <elevator>true</elevator>
        <available_from>2027-09-01</available_from>
      </attributes>
    </item>
  </items>
</feed>
