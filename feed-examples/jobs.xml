<?xml version="1.0" encoding="UTF-8"?>
<feed xmlns="https://find-it.es/feed/1.0" version="1.0">
  <merchant>
    <slug>toolaud</slug>
    <name>Töölaud</name>
  </merchant>
  <generated_at>2027-03-01T09:30:00Z</generated_at>
  <currency>EUR</currency>
  <language>en</language>
  <country>EE</country>
  <vertical>jobs</vertical>
  <items>
    <item>
      <external_id>J-208</external_id>
      <title>Backend developer, payments</title>
      <description>&lt;p&gt;Build and run the services that settle our card payments.&lt;/p&gt;</description>
      <category_path>IT/Development</category_path>
      <url>https://toolaud.example/j-208</url>
      <images>
        <image>
          <url>https://toolaud.example/pictures/j-208.webp</url>
          <alt>Backend developer, payments</alt>
        </image>
      </images>
      <price>4200</price>
      <availability>in_stock</availability>
      <attributes>
        <employer>Example Payments</employer>
        <location>Tallinn</location>
        <employment_type>full_time</employment_type>
        <workplace>hybrid</workplace>
        <seniority>senior</seniority>
        <salary_period>month</salary_period>
        <salary_max>5400</salary_max>
        <languages>
          <language>English</language>
        </languages>
        <skills>
          <skill>Python</skill>
          <skill>PostgreSQL</skill>
        </skills>
        <apply_by>2027-08-31</apply_by>
      </attributes>
    </item>
    <item>
      <external_id>J-215</external_id>
      <title>Weekend barista</title>
      <description>Saturdays and Sundays, training included.</description>
      <category_path>Catering</category_path>
      <url>https://toolaud.example/j-215</url>
      <images>
        <image>
          <url>https://toolaud.example/pictures/j-215.webp</url>
          <alt>Weekend barista</alt>
        </image>
      </images>
      <price>8.5</price>
      <availability>in_stock</availability>
      <attributes>
        <employer>Example Café</employer>
        <location>Tartu</location>
        <employment_type>part_time</employment_type>
        <workplace>on_site</workplace>
        <salary_period>hour</salary_period>
      </attributes>
    </item>
  </items>
</feed>
