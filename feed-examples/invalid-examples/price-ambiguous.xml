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
      <title>Norrvik Aria 5 wireless headphones</title>
      <url>https://kodumasin.example/km-1041</url>
      <price>1.299</price>
    </item>
  </items>
</feed>
