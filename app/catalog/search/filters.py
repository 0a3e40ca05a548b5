"""A shopper's filters as queries. Values of one filter are alternatives; filters all apply."""

from datetime import date, datetime

from sqlalchemy import Connection, select
from tantivy import Query

from app.catalog.search.hits import oldest_drop
from app.catalog.search.layout import CONDITION_BITS, IN_STOCK, all_filters, field_of, schema
from app.catalog.search.queries import any_of, between, flagged, has, has_any
from app.catalog.search.results import BRAND, CONDITION, PRICE, SHOP, Bound, Search
from app.database.bulk import among
from app.merchants.tables import merchants

_LONGEST_PATTERN = 60  # tantivy limits the size of a regular expression


def price_field(search: Search) -> str:
    """Someone who asked for new things only is not sorting by the price of used ones."""
    conditions = set(search.choices.get(CONDITION, ()))
    if conditions == {"new"}:
        return "new_price"
    return "second_hand_price" if conditions and "new" not in conditions else "price"


def field_named(search: Search, name: str) -> str:
    own = {PRICE: price_field(search), CONDITION: "flags", BRAND: "brand", SHOP: "shop"}
    return own.get(name) or field_of(all_filters()[name])


def filters_of_search(connection: Connection, search: Search, now: datetime) -> dict[str, Query]:
    """By the filter's name."""
    found = {}
    for name, values in search.choices.items():
        if values:
            found[name] = _any_choice(connection, field_named(search, name), values)
    for name, (low, high) in search.ranges.items():
        if low is not None or high is not None:
            found[name] = _in_range(field_named(search, name), low, high)
    if search.in_stock:
        found["in_stock"] = flagged(IN_STOCK)
    if search.drops_only or search.sort == "drop":
        found["drops"] = between("drop_since", oldest_drop(now), None)
    return found


def _any_choice(connection: Connection, field: str, values: tuple[str, ...]) -> Query:
    if field == "flags":
        return flagged(sum(CONDITION_BITS.get(value, 0) for value in set(values)))
    if field == "shop":
        ids = connection.scalars(select(merchants.c.id).where(among(merchants.c.slug, values)))
        return has_any(field, ids.all())
    if field.startswith("number_"):
        return any_of(between(field, float(value), float(value)) for value in values)
    return any_of(_in_any_case(field, value) for value in values)


def _in_any_case(field: str, value: str) -> Query:
    """Shops write a brand in any case. Each character is escaped, so the value stays plain text."""
    if len(value) > _LONGEST_PATTERN:
        return has(field, value)
    return Query.regex_query(schema(), field, "(?i)" + "".join(f"\\U{ord(c):08x}" for c in value))


def _in_range(field: str, low: Bound, high: Bound) -> Query:
    if not field.startswith("number_"):
        return between(field, low, high)
    if isinstance(high, date):
        return between(field, _number(low), high.toordinal() + 1.0, high_included=False)
    return between(field, _number(low), _number(high))


def _number(bound: Bound) -> float | None:
    if bound is None:
        return None
    return float(bound.toordinal() if isinstance(bound, date) else bound)
