<?xml version="1.0" encoding="UTF-8"?>
<feed xmlns="https://find-it.es/feed/1.0" version="1.0">
  <merchant>
    <slug>kodumasin</slug>
    <name>Kodumasin</name>
  </merchant>
  <generated_at>2027-03-01T09:30:00Z</generated_at>
  <currency>EUR</currency>
  <language>en</language>
  <country>EE</country>
  <vertical>products</vertical>
  <items>
    <item>
      <external_id>KM-1041</external_id>
      <title>Norrvik Aria 5 wireless headphones, graphite</title>
      <description>&lt;p&gt;Over-ear headphones with &lt;b&gt;noise cancelling&lt;/b&gt;.&lt;/p&gt;&lt;ul&gt;&lt;li&gt;40 hours on a charge&lt;/li&gt;&lt;li&gt;USB-C&lt;/li&gt;&lt;/ul&gt;</description>
      <category_path>Electronics/Audio/Headphones</category_path>
      <url>https://kodumasin.example/km-1041</url>
      <images>
        <image>
          <url>https://kodumasin.example/pictures/km-1041.webp</url>
          <alt>Norrvik Aria 5 wireless headphones, graphite</alt>
        </image>
      </images>
      <price>149.9</price>
      <availability>in_stock</availability>
      <category_id>audio-12</category_id>
      <original_price>179.9</original_price>
      <stock>14</stock>
      <condition>new</condition>
      <delivery>
        <cost>2.99</cost>
        <days_min>1</days_min>
        <days_max>2</days_max>
      </delivery>
      <identifiers>
        <gtin>9520001041006</gtin>
        <mpn>AR5-GR</mpn>
        <brand>Norrvik</brand>
        <model>Aria 5</model>
      </identifiers>
      <attributes>
        <color>Graphite</color>
        <weight_kg>0.25</weight_kg>
        <warranty_months>24</warranty_months>
      </attributes>
    </item>
    <item>
      <external_id>KM-2207</external_id>
      <title>Lumeo S8 128 GB, blue</title>
      <description>Tested, cleaned and reset. Light marks on the frame.</description>
      <category_path>Electronics/Phones</category_path>
      <url>https://kodumasin.example/km-2207</url>
      <images>
        <image>
          <url>https://kodumasin.example/pictures/km-2207.webp</url>
          <alt>Lumeo S8 128 GB, blue</alt>
        </image>
      </images>
      <price>289.0</price>
      <availability>in_stock</availability>
      <stock>1</stock>
      <condition>refurbished</condition>
      <delivery>
        <cost>0</cost>
        <days_min>2</days_min>
        <days_max>4</days_max>
      </delivery>
      <identifiers>
        <mpn>S8-128-BL</mpn>
        <brand>Lumeo</brand>
      </identifiers>
      <attributes>
        <color>Blue</color>
        <storage_gb>128</storage_gb>
        <grade>B</grade>
        <battery>89</battery>
      </attributes>
    </item>
    <item>
      <external_id>KM-3310</external_id>
      <title>Saare Roast filter coffee, 500 g</title>
      <description>A medium roast, ground for filter brewing.</description>
      <category_path>Food/Coffee</category_path>
      <url>https://kodumasin.example/km-3310</url>
      <images>
        <image>
          <url>https://kodumasin.example/pictures/km-3310.webp</url>
          <alt>Saare Roast filter coffee, 500 g</alt>
        </image>
      </images>
      <price>8.45</price>
      <availability>backorder</availability>
      <identifiers>
        <gtin>9520003310001</gtin>
        <brand>Saare Roast</brand>
      </identifiers>
      <attributes>
        <unit_pricing_measure>500 g</unit_pricing_measure>
        <unit_pricing_base_measure>1 kg</unit_pricing_base_measure>
      </attributes>
    </item>
  </items>
</feed>
