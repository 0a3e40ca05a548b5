"""Money, numbers and dates as a locale writes them.

Babel knows the patterns but applies them slowly, so each is resolved once and then reused.
"""

import re
from datetime import UTC, datetime, timedelta
from datetime import date as Day
from functools import cache, lru_cache

from babel import Locale, dates, localedata, numbers

from feeds.money import PLACES, UNIT

# Plain "en" is American; a market with no English locale of its own puts the day first.
_WITHOUT_COUNTRY = {"en": "en_GB"}
_AMOUNT = re.compile(r"\d(?:.*\d)?")
_INDIAN_GROUPING = (3, 2)
_BEFORE_A_PAIR = re.compile(r"(?<=\d)(?=(?:\d\d)*\d{3}$)")
_MINUTE, _HOUR, _DAY = 60, 3600, 86400


class Formats:
    def __init__(self, locale: Locale) -> None:
        self.locale = locale
        marks = {",": numbers.get_group_symbol(locale), ".": numbers.get_decimal_symbol(locale)}
        self._marks = str.maketrans(marks)
        self._in_lakhs = locale.decimal_formats[None].grouping == _INDIAN_GROUPING
        self._currency = cache(self._resolve_currency)
        self.money = lru_cache(4096)(self._spell_money)
        self._span = lru_cache(1024)(self._spell_span)
        self._day = lru_cache(4096)(self._spell_day)

    def _spell_money(self, units: int, currency: str, compact: bool = False) -> str:
        """Places beyond the currency's own show only where they carry value, as in a click rate.

        `compact` also drops a zero fraction.
        """
        before, after, places = self._currency(currency)
        whole, fraction = divmod(abs(units), UNIT)
        digits = f"{fraction:0{PLACES}d}".rstrip("0")
        if digits or not compact:
            digits = digits.ljust(places, "0")
        return f"{'−' if units < 0 else ''}{before}{self._digits(whole, digits)}{after}"

    def rounded(self, units: float, currency: str) -> int:
        """To the currency's smallest coin, for amounts that we work out ourselves."""
        coin = 10 ** max(PLACES - self._currency(currency)[2], 0)
        return int(units / coin + 0.5) * coin

    def number(self, value: float) -> str:
        plain = str(abs(value)) if isinstance(value, int) else f"{abs(value):.3f}"
        whole, _, fraction = plain.partition(".")
        return ("−" if value < 0 else "") + self._digits(int(whole), fraction.rstrip("0"))

    def date(self, day: Day, skeleton: str = "yMMMd") -> str:
        return self._day(day.date() if isinstance(day, datetime) else day, skeleton)

    def moment(self, moment: datetime) -> str:
        """The date and time on the moment's own clock."""
        return f"{self.date(moment)}, {dates.format_time(moment, 'short', locale=self.locale)}"

    def utc(self, moment: datetime) -> str:
        return f"{self.date(moment.astimezone(UTC))}, {moment.astimezone(UTC):%H:%M} UTC"

    def ago(self, moment: datetime, now: datetime) -> str:
        """Such as "5 minutes ago" or "in 2 hours", never finer than a minute."""
        seconds = int((moment - now).total_seconds())
        step = _DAY if abs(seconds) >= _DAY else _HOUR if abs(seconds) >= _HOUR else _MINUTE
        span = max(abs(seconds) // step, 1) * step
        return self._span(span if seconds > 0 else -span)

    def country(self, code: str) -> str:
        return self.locale.territories.get(code, code)

    def _digits(self, whole: int, fraction: str) -> str:
        grouped = _BEFORE_A_PAIR.sub(",", str(whole)) if self._in_lakhs else f"{whole:,}"
        return (f"{grouped}.{fraction}" if fraction else grouped).translate(self._marks)

    def _resolve_currency(self, currency: str) -> tuple[str, str, int]:
        before, after = _AMOUNT.split(numbers.format_currency(1, currency, locale=self.locale))
        gap = "\N{NO-BREAK SPACE}" if before[-1:].isalpha() else ""
        return before + gap, after, numbers.get_currency_precision(currency)

    def _spell_span(self, seconds: int) -> str:
        span = timedelta(seconds=seconds)
        return dates.format_timedelta(span, threshold=1, add_direction=True, locale=self.locale)

    def _spell_day(self, day: Day, skeleton: str) -> str:
        midnight = datetime(day.year, day.month, day.day, tzinfo=UTC)
        return dates.format_skeleton(skeleton, midnight, locale=self.locale)


@cache
def formats_for(language: str, country: str = "") -> Formats:
    name = f"{language}_{country}"
    if not localedata.exists(name):
        name = _WITHOUT_COUNTRY.get(language, language)
    return Formats(Locale.parse(name))
