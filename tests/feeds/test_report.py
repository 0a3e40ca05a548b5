import msgspec

from feeds.problems import Problem
from feeds.report import MAX_EXAMPLES, MAX_GROUPS, Report


def test_groups_put_errors_first_and_survive_storage():
    report = Report()
    for number in range(20):
        report.add(Problem("gtin_invalid", "Wrong.", "gtin", str(number), number))
    report.add(Problem("field_missing", "Missing.", "url", "a", 21))
    stored = msgspec.json.decode(msgspec.json.encode(report), type=Report)
    assert (stored.errors, stored.warnings) == (1, 20)
    assert [(g.code, g.count, len(g.example_ids)) for g in stored.groups] == [
        ("field_missing", 1, 1),
        ("gtin_invalid", 20, MAX_EXAMPLES),
    ]


def test_endless_field_names_do_not_grow_the_report():
    report = Report()
    for number in range(5000):
        report.add(Problem("value_ignored", "Wrong.", f"attributes.{number}"))
    assert len(report.groups) == MAX_GROUPS + 1
    assert sum(group.count for group in report.groups) == 5000
