from datetime import timedelta

import pytest
from babel.numbers import format_currency
from hypothesis import given
from hypothesis import strategies as st

from app.locales.formats import formats_for
from feeds.money import to_decimal
from tests.support.installation import START

LOCALES = [("en", "US"), ("en", "IN"), ("en", "GB"), ("et", "EE"), ("es", "ES"), ("es", "MX")]


def plain(text):
    return " ".join(text.split())


@given(st.sampled_from(LOCALES), st.sampled_from(["EUR", "USD", "INR"]), st.integers(0, 10**13))
def test_money_is_written_as_babel_writes_it(locale, currency, cents):
    formats = formats_for(*locale)
    expected = format_currency(to_decimal(cents * 100), currency, locale=formats.locale)
    assert "".join(formats.money(cents * 100, currency).split()) == "".join(expected.split())


@pytest.mark.parametrize(
    ("units", "currency", "compact", "expected"),
    [
        (1250, "EUR", False, "€0.125"),
        (-50_000, "EUR", False, "−€5.00"),
        (50_000, "EUR", True, "€5"),
        (55_000, "EUR", True, "€5.50"),
        (5_000_000, "JPY", False, "JP¥500"),
        (50_000, "SEK", False, "SEK 5.00"),
    ],
)
def test_places(units, currency, compact, expected):
    assert plain(formats_for("en").money(units, currency, compact)) == expected


@pytest.mark.parametrize(
    ("locale", "day", "ago"),
    [
        (("en", "US"), "Mar 10, 2027", "5 hours ago"),
        (("en", "ZZ"), "10 Mar 2027", "5 hours ago"),
        (("et", "ES"), "10. märts 2027", "5 tunni eest"),
        (("es", "EE"), "10 mar 2027", "hace 5 horas"),
    ],
)
def test_dates(locale, day, ago):
    formats = formats_for(*locale)
    assert plain(formats.date(START)) == day
    assert formats.ago(START - timedelta(hours=5, minutes=50), START) == ago
