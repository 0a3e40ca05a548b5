"""Prices and stock that arrive between snapshots, through the API or as a live quote."""

from collections.abc import Mapping
from typing import Any

import msgspec
from msgspec import UNSET, UnsetType
from sqlalchemy import select

from app.catalog.price_history import PriceChange, record_price_changes
from app.catalog.tables import LIVE, offers
from app.catalog.writing import writing
from app.database.bulk import among, stored, update_rows
from app.database.schema import to_micros
from app.runtime import Runtime

# What a push sets, and what a snapshot from before it must leave alone.
PUSHED_COLUMNS = ("price", "original_price", "availability", "stock", "schedule", "reprice_at")


class Push(msgspec.Struct):
    """Checked values. A field left UNSET stays as it is."""

    price: int | UnsetType = UNSET
    original_price: int | UnsetType | None = UNSET
    availability: str | UnsetType = UNSET
    stock: int | UnsetType | None = UNSET


def push_prices(runtime: Runtime, feed_id: int, pushes: Mapping[str, Push]) -> set[str]:
    """Apply pushes, by external id, in one transaction. Returns the ids that are live offers."""
    offer = offers.c
    query = (
        select(offer.id, offer.external_id, offer.listing_id, offer.currency, offer.condition)
        .add_columns(*(stored(offer[name]) for name in PUSHED_COLUMNS))
        .where(offer.feed_id == feed_id, among(offer.external_id, pushes), offer.state == LIVE)
    )
    with writing(runtime) as write:
        rows = write.connection.execute(query).all()
        now = to_micros(write.now)
        updates, changes = [], []
        for row in rows:
            values = _after(pushes[row.external_id], row._asdict())
            updates.append((*(values[name] for name in PUSHED_COLUMNS), now, row.id))
            if (price := values["price"]) != row.price:
                changes.append(PriceChange(row.id, price, row.currency, row.condition != "new"))
        update_rows(write.connection, offers, (*PUSHED_COLUMNS, "pushed_at"), updates)
        record_price_changes(write, changes)
        write.touch(row.listing_id for row in rows)
    return {row.external_id for row in rows}


def _after(push: Push, current: dict[str, Any]) -> dict[str, Any]:
    values = current | msgspec.to_builtins(push)
    if values["price"] != current["price"]:
        values |= {"schedule": None, "reprice_at": None}
    if (values["original_price"] or 0) <= values["price"]:
        values["original_price"] = None
    return values
