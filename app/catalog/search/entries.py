"""Turns listings and their offers into the index's entries."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

import msgspec
from sqlalchemy import BigInteger, Connection, Row, select, type_coerce
from xxhash import xxh3_64_intdigest

from app.catalog.categories.taxonomy import PRODUCTS, all_categories
from app.catalog.search.layout import (
    CONDITION_BITS,
    DATE_TYPES,
    IN_STOCK,
    NUMBER_TYPES,
    OTHER_WORDS,
    PRODUCT_WORDS,
    SECOND_HAND_DROP,
    day_number,
    field_of,
    filters_of,
)
from app.catalog.search.words import standing, words_of
from app.catalog.tables import LIVE, listings, offers
from app.catalog.visibility import FEED_IS_SHOWN, FEEDS_WITH_MERCHANTS
from app.database.bulk import among
from app.merchants.tables import feeds

T = TypeVar("T")
Entry = dict[str, Any]

_UNAVAILABLE = ("out_of_stock", "discontinued")
_LONGEST_CHOICE = 100
_LARGEST_NUMBER = 1e15
_ID_BITS = 40

LISTING_ROWS = select(
    listings.c.id,
    listings.c.revision,
    listings.c.merged_into,
    listings.c.vertical,
    listings.c.title,
    listings.c.brand,
    listings.c.category_id,
    listings.c.attributes,
)


class _Offer(msgspec.Struct, gc=False):
    listing_id: int
    id: int
    feed_id: int
    merchant_id: int
    state: str
    title: str
    mpn: str | None
    model: str | None
    country: str
    currency: str
    price: int
    reference_price: int | None
    availability: str
    condition: str
    price_since: int


_OFFER_ROWS = select(
    *(offers.c[name] for name in _Offer.__struct_fields__[:-1]),
    type_coerce(offers.c.price_since, BigInteger),
)
_SHOWN_FEEDS = select(feeds.c.id).select_from(FEEDS_WITH_MERCHANTS).where(FEED_IS_SHOWN)


def cheapest(candidates: Sequence[T]) -> T:
    """The offer behind a "from" price. One that cannot be bought counts only if none can."""
    return candidates[0] if len(candidates) == 1 else min(candidates, key=_cost)


def _cost(offer: Any) -> tuple[bool, int]:
    return offer.availability in _UNAVAILABLE, offer.price


def read_entries(connection: Connection, rows: Sequence[Row[Any]]) -> Iterator[Entry]:
    """The entries of these LISTING_ROWS. A listing that shoppers cannot see has no market."""
    shown_feeds = set(connection.scalars(_SHOWN_FEEDS))
    offers_of: dict[int, list[_Offer]] = {row[0]: [] for row in rows}
    for row in connection.execute(_OFFER_ROWS.where(among(offers.c.listing_id, offers_of))).all():
        offers_of[row[0]].append(_Offer(*row))
    for listing_id, _, merged_into, vertical, title, brand, category_id, attributes in rows:
        own = offers_of[listing_id]
        if merged_into or not own:
            continue
        if len(own) > 1:
            own.sort(key=lambda offer: (offer.state != LIVE, offer.id))
        in_market: dict[str, list[_Offer]] = {}
        for offer in own:
            if offer.state == LIVE and offer.feed_id in shown_feeds:
                in_market.setdefault(f"{offer.country}-{offer.currency}", []).append(offer)
        choices = _attribute_fields(vertical, attributes) if attributes else {}
        words = words_of(title, brand, own, None if vertical == PRODUCTS else attributes)
        field = PRODUCT_WORDS if vertical == PRODUCTS else OTHER_WORDS
        if not in_market and vertical == PRODUCTS:
            yield _sealed({"id": listing_id, field: " ".join(words)})
        for market, shown in in_market.items():
            entry = _summary(listing_id, shown)
            tree = all_categories()
            entry["market"] = market
            entry["category"] = (tree.get(category_id) or tree[vertical]).number
            entry["weight"] = standing(title, entry["shops"], entry["flags"] & IN_STOCK)
            entry[field] = " ".join(words)
            if brand:
                entry["brand"] = brand
            entry.update(choices)
            yield _sealed(entry)
            field = OTHER_WORDS


def _sealed(entry: Entry) -> Entry:
    entry["digest"] = xxh3_64_intdigest(msgspec.json.encode(entry)) >> 32
    return entry


def _summary(listing_id: int, shown: list[_Offer]) -> Entry:
    flags = 0
    shops = set()
    new: list[_Offer] = []
    second_hand: list[_Offer] = []
    for offer in shown:
        flags |= CONDITION_BITS[offer.condition] | (offer.availability == "in_stock" and IN_STOCK)
        shops.add(offer.merchant_id)
        (new if offer.condition == "new" else second_hand).append(offer)
    lowest = cheapest(shown)
    buyable = lowest.availability not in _UNAVAILABLE
    entry: Entry = {
        "id": listing_id,
        "flags": flags,
        "shop": sorted(shops),
        "shops": len(shops),
        "offers": len(shown),
        "price": lowest.price,
        "popularity": ((buyable << 16 | len(shops)) << _ID_BITS) - listing_id,
    }
    for field, group in ("new_price", new), ("second_hand_price", second_hand):
        if group:
            offer = cheapest(group)
            entry[field] = offer.price
            if offer.reference_price and "drop" not in entry:
                entry.update(_drop(offer, flags))
    return entry


def _drop(offer: _Offer, flags: int) -> Entry:
    before = offer.reference_price or 0
    percent = (before - offer.price) * 100 // before
    if percent < 1 or offer.availability in _UNAVAILABLE:
        return {}
    return {
        "drop": percent,
        "reference_price": before,
        "drop_since": offer.price_since,
        "flags": flags if offer.condition == "new" else flags | SECOND_HAND_DROP,
    }


def _attribute_fields(vertical: str, attributes: dict[str, Any]) -> Entry:
    filters = filters_of(vertical)
    fields: Entry = {}
    for name, value in attributes.items():
        if (attribute := filters.get(name)) is None:
            continue
        if attribute.type in DATE_TYPES:
            fields[field_of(attribute)] = day_number(value)
        elif attribute.type in NUMBER_TYPES:
            if abs(value) < _LARGEST_NUMBER:
                fields[field_of(attribute)] = float(value)
        elif attribute.type == "boolean":
            fields[field_of(attribute)] = "true" if value else "false"
        elif 0 < len(value) <= _LONGEST_CHOICE:
            fields[field_of(attribute)] = value
    return fields
