<?xml version="1.0" encoding="UTF-8"?>
<feed xmlns="https://find-it.es/feed/1.0" version="1.0">
  <merchant>
    <slug>kapakodu</slug>
    <name>Käpakodu</name>
  </merchant>
  <generated_at>2027-03-01T09:30:00Z</generated_at>
  <currency>EUR</currency>
  <language>en</language>
  <country>EE</country>
  <vertical>pets</vertical>
  <items>
    <item>
      <external_id>P-77</external_id>
      <title>Labrador retriever puppy, yellow</title>
      <description>Raised in a family home. You can meet the mother.</description>
      <category_path>Dogs</category_path>
      <url>https://kapakodu.example/p-77</url>
      <images>
        <image>
          <url>https://kapakodu.example/pictures/p-77.webp</url>
          <alt>Labrador retriever puppy, yellow</alt>
        </image>
      </images>
      <price>1100</price>
      <availability>in_stock</availability>
      <attributes>
        <species>dog</species>
        <breed>Labrador retriever</breed>
        <sex>female</sex>
        <age_months>3</age_months>
        <vaccinated>true</vaccinated>
        <microchipped>true</microchipped>
        <pedigree>true</pedigree>
        <city>Viljandi</city>
      </attributes>
    </item>
    <item>
      <external_id>P-81</external_id>
      <title>Calm tabby cat looking for a home</title>
      <description>The adoption fee covers the vet's check.</description>
      <category_path>Cats</category_path>
      <url>https://kapakodu.example/p-81</url>
      <images>
        <image>
          <url>https://kapakodu.example/pictures/p-81.webp</url>
          <alt>Calm tabby cat looking for a home</alt>
        </image>
      </images>
      <price>60</price>
      <availability>in_stock</availability>
      <attributes>
        <species>cat</species>
        <sex>male</sex>
        <age_months>40</age_months>
        <neutered>true</neutered>
        <city>Tallinn</city>
      </attributes>
    </item>
  </items>
</feed>
