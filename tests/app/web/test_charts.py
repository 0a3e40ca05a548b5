import lxml.html

from app.web.charts import Series, bar_chart, line_chart


def test_bars_are_stacked_on_a_round_axis():
    chart = lxml.html.fromstring(bar_chart([("<Mon>", [10, 20]), ("Tue", [0, 0])], "ab", "Clicks"))
    assert [(bar.get("y"), bar.get("height")) for bar in chart.iter("rect")] == [
        ("66.7%", "33.3%"),
        ("0.0%", "66.7%"),
    ]
    assert chart.xpath("//text/text()") == ["0", "10", "20", "30", "<Mon>", "Tue"]


def test_an_empty_chart_still_has_its_axis():
    assert lxml.html.fromstring(bar_chart([], ["a"], "None")).xpath("//text/text()") == ["0", "1"]


def test_a_line_steps_and_leaves_gaps():
    points = [(0, 100), (2, 200), (4, None), (8, 100)]
    chart = lxml.html.fromstring(line_chart([Series("a", points)], [(0, "x"), (10, "y")], "Price"))
    assert chart.xpath("//path/@d") == ["M0.0 75.0H20.0V25.0H40.0M80.0 75.0H100"]
