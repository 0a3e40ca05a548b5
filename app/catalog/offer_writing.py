"""Stores a feed's new and changed items as offers, one batch to a transaction."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from msgspec.structs import astuple
from sqlalchemy import Row, bindparam, delete, select, update

from app.catalog.categories.google import category_for_google
from app.catalog.categories.tables import merchant_categories
from app.catalog.identity import became_another_product
from app.catalog.incoming import OFFER_FIELDS, Incoming
from app.catalog.presentation import refresh_listings
from app.catalog.price_history import PriceChange, record_first_prices, record_price_changes
from app.catalog.price_schedule import pricing_at
from app.catalog.pushed_prices import PUSHED_COLUMNS
from app.catalog.reviews import close_reviews_of_empty
from app.catalog.tables import LIVE, RETIRED, decided_offers, offer_details, offers
from app.catalog.writing import CatalogWrite
from app.database.bulk import among, insert_rows, stored, update_rows
from app.database.schema import to_micros

_OWN = len(OFFER_FIELDS)
_SHARED_COLUMNS = (*OFFER_FIELDS, "merchant_category_id", "state", "reprice_at")
_NEW_COLUMNS = (
    *_SHARED_COLUMNS,
    *("id", "feed_id", "merchant_id", "created_at", "price_since", "match_due_at"),
)
_DETAIL_COLUMNS = ("description", "images", "offer_id")
_COMPARED = (
    *("id", "external_id", "listing_id", "state", "fingerprint", "identity_hash", "details_hash"),
    *("title", "brand", "gtin", "identifier", "currency", "condition", "pushed_at"),
    *PUSHED_COLUMNS,
)
_EXISTING = select(*(stored(offers.c[name]) for name in _COMPARED))
_CATEGORY_NAMES = ("path", "external_id", "google_category")
_mapping = merchant_categories.c
_OWN_CATEGORIES = select(_mapping.id, *_mapping[_CATEGORY_NAMES]).where(
    _mapping.merchant_id == bindparam("merchant_id"), _mapping.vertical == bindparam("vertical")
)


@dataclass
class Counts:
    new: int = 0
    changed: int = 0
    unchanged: int = 0
    returned: int = 0
    retired: int = 0
    held: int = 0
    invalid: int = 0


class OfferWriter:
    """`taken_at` is when the merchant made the snapshot."""

    def __init__(
        self, feed_id: int, merchant_id: int, vertical: str, taken_at: datetime, counts: Counts
    ) -> None:
        self._feed_id, self._merchant_id, self._vertical = feed_id, merchant_id, vertical
        self._taken_at = to_micros(taken_at)
        self._counts = counts
        self._categories: dict[tuple[str, str, str] | None, int | None] = {None: None}

    def store(self, write: CatalogWrite, batch: Sequence[Incoming]) -> None:
        self._register_categories(write, batch)
        named = among(offers.c.external_id, [item.external_id for item in batch])
        rows = write.connection.execute(_EXISTING.where(offers.c.feed_id == self._feed_id, named))
        existing = {row.external_id: row for row in rows}
        self._insert(write, [item for item in batch if item.external_id not in existing])
        if existing:
            self._update(
                write, [(existing[i.external_id], i) for i in batch if i.external_id in existing]
            )

    def _insert(self, write: CatalogWrite, items: list[Incoming]) -> None:
        now = to_micros(write.now)
        owner_and_times = (self._feed_id, self._merchant_id, now, now, now)
        rows, details, prices = [], [], []
        for offer_id, item in enumerate(items, write.next_id(offers)):
            state, reprice_at = _price_by_the_clock(item, write.now)
            category = self._categories[item.category]
            rows.append(
                (*astuple(item)[:_OWN], category, state, reprice_at, offer_id, *owner_and_times)
            )
            details.append((item.description, item.images, offer_id))
            prices.append(_price_of(offer_id, item, state))
        insert_rows(write.connection, offers, _NEW_COLUMNS, rows)
        insert_rows(write.connection, offer_details, _DETAIL_COLUMNS, details)
        record_first_prices(write, prices)
        self._counts.new += len(items)

    def _update(self, write: CatalogWrite, pairs: list[tuple[Row[Any], Incoming]]) -> None:
        rows, details, prices, reidentified = [], [], [], []
        presented: list[int | None] = []
        for old, item in pairs:
            state, reprice_at = _price_by_the_clock(item, write.now)
            pushed_at = old.pushed_at
            if pushed_at and pushed_at >= self._taken_at and old.currency == item.currency:
                reprice_at = _keep_pushed(old, item)
            else:
                pushed_at = None
            category = self._categories[item.category]
            rows.append((*astuple(item)[:_OWN], category, state, reprice_at, pushed_at, old.id))
            price = _price_of(old.id, item, state)
            if price != _price_of(old.id, old, old.state):
                prices.append(price)
            if old.details_hash != item.details_hash:
                details.append((item.description, item.images, old.id))
            if old.identity_hash != item.identity_hash:
                reidentified.append((old, item))
            if old.details_hash != item.details_hash or old.state != state:
                presented.append(old.listing_id)
            self._count(old, item, price)
        update_rows(write.connection, offers, (*_SHARED_COLUMNS, "pushed_at"), rows)
        update_rows(write.connection, offer_details, _DETAIL_COLUMNS[:-1], details)
        left = _ask_for_matching(write, reidentified)
        restarted = {old.id: _price_of(old.id, item, LIVE) for old, item in left}
        record_price_changes(write, list((restarted | {p.offer_id: p for p in prices}).values()))
        refresh_listings(write, [*presented, *(old.listing_id for old, _ in left)])
        write.touch(old.listing_id for old, _ in pairs)

    def _count(self, old: Row[Any], item: Incoming, price: PriceChange) -> None:
        if old.state == RETIRED:
            self._counts.returned += 1
        elif old.fingerprint == item.fingerprint and price.price in (old.price, None):
            self._counts.unchanged += 1
        else:
            self._counts.changed += 1

    def _register_categories(self, write: CatalogWrite, batch: Sequence[Incoming]) -> None:
        unseen = {i.category for i in batch if i.category and i.category not in self._categories}
        if not unseen:
            return
        owner = {"merchant_id": self._merchant_id, "vertical": self._vertical}
        write.connection.execute(
            write.db.upsert(merchant_categories).on_conflict_do_nothing(),
            [
                owner
                | dict(zip(_CATEGORY_NAMES, category, strict=True))
                | {"created_at": write.now, "category_id": self._canonical(category[2])}
                for category in sorted(unseen)
            ],
        )
        paths = among(_mapping.path, {path for path, _, _ in unseen})
        for row in write.connection.execute(_OWN_CATEGORIES.where(paths), owner):
            self._categories[row.path, row.external_id, row.google_category] = row.id

    def _canonical(self, google_category: str) -> str | None:
        return category_for_google(google_category) if self._vertical == "products" else None


def _price_by_the_clock(item: Incoming, now: datetime) -> tuple[str, int | None]:
    """Set the item's price to the one in force. Returns its state and when that next changes."""
    if item.schedule is None:
        return LIVE, None
    state, item.price, item.original_price, reprice_at = pricing_at(item.schedule, now)
    return state, reprice_at


def _keep_pushed(old: Row[Any], item: Incoming) -> int | None:
    for name in PUSHED_COLUMNS:
        if name in OFFER_FIELDS:
            setattr(item, name, getattr(old, name))
    return old.reprice_at


def _price_of(offer_id: int, offer: Incoming | Row[Any], state: str) -> PriceChange:
    price = offer.price if state == LIVE else None
    return PriceChange(offer_id, price, offer.currency, offer.condition != "new")


def _ask_for_matching(
    write: CatalogWrite, pairs: list[tuple[Row[Any], Incoming]]
) -> list[tuple[Row[Any], Incoming]]:
    """Returns those whose id now names another product. They leave their listing at once."""
    if not pairs:
        return []
    changed = update(offers).where(among(offers.c.id, (old.id for old, _ in pairs)))
    write.connection.execute(changed.values(match_due_at=write.now))
    left = [(old, item) for old, item in pairs if became_another_product(old, item)]
    ids = [old.id for old, _ in left]
    write.connection.execute(
        update(offers)
        .where(among(offers.c.id, ids))
        .values(listing_id=None, matched_by=None, match_note=None, history_from=write.now)
    )
    write.connection.execute(delete(decided_offers).where(among(decided_offers.c.offer_id, ids)))
    close_reviews_of_empty(write, (old.listing_id for old, _ in left))
    return left
