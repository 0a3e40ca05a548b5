"""Turns listings and their offers into the index's entries."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import starmap
from typing import Any

import msgspec
from sqlalchemy import BigInteger, Connection, select, type_coerce
from xxhash import xxh32_intdigest

from app.catalog.categories.taxonomy import PRODUCTS
from app.catalog.offer_order import SOLD_OUT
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
from app.catalog.search.words import place_of, standing, words_of
from app.catalog.tables import LIVE, listings, offers
from app.catalog.visibility import FEED_IS_SHOWN, FEEDS_WITH_MERCHANTS
from app.database.bulk import among
from app.merchants.tables import feeds
from matching.terms import index_terms

Entry = dict[str, Any]

_LONGEST_CHOICE = 100
_LARGEST_NUMBER = 1e15
_SHOP_BITS, _ID_BITS = 16, 40  # popularity: can be bought, then most shops, then oldest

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


def read_entries(connection: Connection, rows: Sequence[Any]) -> list[Entry]:
    """The entries of these LISTING_ROWS, one for each market in which a listing is shown.

    A products listing that is shown in none has an entry with words alone, for the matcher.
    """
    shown_feeds = set(connection.scalars(_SHOWN_FEEDS))
    offers_of: dict[int, list[_Offer]] = {row[0]: [] for row in rows}
    found = connection.execute(_OFFER_ROWS.where(among(offers.c.listing_id, offers_of))).all()
    for offer in starmap(_Offer, found):
        offers_of[offer.listing_id].append(offer)
    entries: list[Entry] = []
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
        field, texts = PRODUCT_WORDS, []
        if vertical != PRODUCTS:
            field = OTHER_WORDS
            texts = [value for value in (attributes or {}).values() if isinstance(value, str)]
        title_terms = index_terms(title)
        words = words_of(title_terms, title, brand, own, texts)
        if not in_market and vertical == PRODUCTS:
            entries.append({"id": listing_id, field: words})
        for market, shown in in_market.items():
            entry = _summary(listing_id, shown)
            entry["market"] = market
            entry["category"], accessory = place_of(category_id, vertical)
            in_stock = entry["flags"] & IN_STOCK
            entry["weight"] = standing(title_terms, entry["shops"], in_stock, accessory)
            entry[field] = words
            if brand:
                entry["brand"] = brand
            if attributes:
                _add_attributes(entry, vertical, attributes)
            entries.append(entry)
            field = OTHER_WORDS
    for entry in entries:
        entry["digest"] = xxh32_intdigest(msgspec.json.encode(entry))
    return entries


def _summary(listing_id: int, shown: list[_Offer]) -> Entry:
    """The "from" prices follow `offer_order.from_price`: sold-out offers count only if all are."""
    if len(shown) > 1:
        shown.sort(key=lambda offer: (offer.availability in SOLD_OUT, offer.price))
    shops = list({offer.merchant_id: None for offer in shown})
    buyable = shown[0].availability not in SOLD_OUT
    entry: Entry = {
        "id": listing_id,
        "shop": shops,
        "shops": len(shops),
        "offers": len(shown),
        "price": shown[0].price,
        "popularity": ((buyable << _SHOP_BITS | len(shops)) << _ID_BITS) - listing_id,
    }
    flags = 0
    for offer in shown:
        flags |= CONDITION_BITS[offer.condition] | (offer.availability == "in_stock" and IN_STOCK)
        field = "new_price" if offer.condition == "new" else "second_hand_price"
        if field not in entry:
            entry[field] = offer.price
            if offer.reference_price and (drop := _drop(offer))["drop"] > entry.get("drop", 0):
                entry.update(drop)
                flags = flags & ~SECOND_HAND_DROP | (offer.condition != "new" and SECOND_HAND_DROP)
    entry["flags"] = flags
    return entry


def _drop(offer: _Offer) -> Entry:
    """`price_history` gives an absurd price no reference, so it is never a drop here."""
    before = offer.reference_price or offer.price
    percent = 0 if offer.availability in SOLD_OUT else (before - offer.price) * 100 // before
    return {"drop": percent, "reference_price": before, "drop_since": offer.price_since}


def _add_attributes(entry: Entry, vertical: str, attributes: dict[str, Any]) -> None:
    readers = _attribute_readers(vertical)
    for name, value in attributes.items():
        if name in readers:
            field, read = readers[name]
            if (indexed := read(value)) is not None:
                entry[field] = indexed


@cache
def _attribute_readers(vertical: str) -> dict[str, tuple[str, Callable[[Any], Any]]]:
    by_type: dict[str, Callable[[Any], Any]] = {
        **dict.fromkeys(NUMBER_TYPES, lambda n: float(n) if abs(n) < _LARGEST_NUMBER else None),
        **dict.fromkeys(DATE_TYPES, day_number),
        "boolean": lambda yes: "true" if yes else "false",
    }
    return {
        name: (field_of(attribute), by_type.get(attribute.type, _choice))
        for name, attribute in filters_of(vertical).items()
    }


def _choice(text: str) -> str | None:
    return text if 0 < len(text) <= _LONGEST_CHOICE else None
