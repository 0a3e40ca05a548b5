<?xml version="1.0" encoding="UTF-8"?>
<feed xmlns="https://find-it.es/feed/1.0" version="1.0">
  <merchant>
    <slug>abikasi</slug>
    <name>Abikäsi</name>
  </merchant>
  <generated_at>2027-03-01T09:30:00Z</generated_at>
  <currency>EUR</currency>
  <language>en</language>
  <country>EE</country>
  <vertical>services</vertical>
  <items>
    <item>
      <external_id>S-12</external_id>
      <title>Bicycle service with brake and gear adjustment</title>
      <description>Usually ready the same day. Parts cost extra.</description>
      <category_path>Repairs/Bicycles</category_path>
      <url>https://abikasi.example/s-12</url>
      <images>
        <image>
          <url>https://abikasi.example/pictures/s-12.webp</url>
          <alt>Bicycle service with brake and gear adjustment</alt>
        </image>
      </images>
      <price>45</price>
      <availability>in_stock</availability>
      <attributes>
        <service_type>Bicycle repair</service_type>
        <city>Tallinn</city>
        <price_unit>fixed</price_unit>
        <duration_minutes>90</duration_minutes>
        <performed_at>provider</performed_at>
        <online_booking>true</online_booking>
      </attributes>
    </item>
    <item>
      <external_id>S-31</external_id>
      <title>Window cleaning for homes</title>
      <description>We bring all the equipment.</description>
      <category_path>Cleaning</category_path>
      <url>https://abikasi.example/s-31</url>
      <images>
        <image>
          <url>https://abikasi.example/pictures/s-31.webp</url>
          <alt>Window cleaning for homes</alt>
        </image>
      </images>
      <price>28</price>
      <availability>in_stock</availability>
      <attributes>
        <service_type>Cleaning</service_type>
        <city>Tartu</city>
        <price_unit>hour</price_unit>
        <performed_at>customer</performed_at>
        <service_area>
          <service_area>Tartu</service_area>
          <service_area>Elva</service_area>
        </service_area>
      </attributes>
    </item>
  </items>
</feed>
