"""Dates in a Google Merchant feed: ISO 8601, where the time and the offset may be left out."""

from datetime import UTC, date, datetime, time, tzinfo
from functools import cache, lru_cache
from zoneinfo import ZoneInfo

from feeds.fields import Findings

_END_OF_DAY = time(23, 59, 59)


@lru_cache(maxsize=1024)
def read_sale_period(text: str, country: str) -> tuple[datetime | None, datetime | None]:
    """Raises ValueError. Either side of the slash may be empty."""
    start, end = (side.strip() for side in text.split("/"))
    starts_at = max(_moments(start, time.min, country)) if start else None
    ends_at = min(_moments(end, _END_OF_DAY, country)) if end else None
    if starts_at and ends_at and ends_at <= starts_at:
        raise ValueError(text)
    return starts_at, ends_at


def read_expiry(text: str | None, country: str, found: Findings) -> datetime | None:
    if text is None:
        return None
    try:
        return min(_moments(text.strip(), _END_OF_DAY, country))
    except ValueError:
        found.ignore("expiration_date", text, "a date in ISO 8601")
        return None


def _moments(text: str, default_time: time, country: str) -> list[datetime]:
    """What the text may mean: with no offset, it is local time somewhere in the feed's country.

    Callers take the latest start and the earliest end, so no price is shown outside its period.
    """
    if len(text) <= len("2027-06-21"):
        moment = datetime.combine(date.fromisoformat(text), default_time)
    else:
        moment = datetime.fromisoformat(text)
    zones = [moment.tzinfo] if moment.tzinfo else _zones(country)
    try:
        return [moment.replace(tzinfo=zone).astimezone(UTC) for zone in zones]
    except OverflowError:
        # 9999-12-31 is a usual way to write "no end", and may have no equivalent in UTC.
        return [moment.replace(tzinfo=UTC)]


@cache
def _zones(country: str) -> list[tzinfo]:
    from babel.core import get_global

    return [ZoneInfo(name) for name in get_global("territory_zones").get(country, ())] or [UTC]
