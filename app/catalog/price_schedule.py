"""Dated sales and expiring prices follow the clock, whether or not their feed changes."""

from datetime import datetime
from typing import NamedTuple

import msgspec
from sqlalchemy import select

from app.catalog.incoming import Schedule
from app.catalog.price_history import PriceChange, record_price_changes
from app.catalog.tables import LAPSED, LIVE, offers
from app.catalog.writing import BATCH_ROWS, writing
from app.database.bulk import stored, update_rows
from app.database.schema import to_micros
from app.runtime import Runtime

_decode = msgspec.json.Decoder(Schedule).decode


class Pricing(NamedTuple):
    """Named after the offer's columns."""

    state: str
    price: int
    original_price: int | None
    reprice_at: int | None


def pricing_at(stored_schedule: str, now: datetime) -> Pricing:
    schedule = _decode(stored_schedule)
    price, original, sale = schedule.price, schedule.original_price, schedule.sale
    if schedule.expires_at and schedule.expires_at <= now:
        return Pricing(LAPSED, price, original, None)
    turns = [schedule.expires_at]
    if sale:
        turns += [sale.starts_at, sale.ends_at]
        if (sale.starts_at or now) <= now and not (sale.ends_at and sale.ends_at <= now):
            price, original = sale.price, original or price
    coming = [to_micros(turn) for turn in turns if turn and turn > now]
    return Pricing(LIVE, price, original, min(coming, default=None))


def apply_due_prices(runtime: Runtime) -> None:
    offer = offers.c
    due = (
        select(offer.id, offer.listing_id, offer.price, offer.currency, offer.condition)
        .add_columns(stored(offer.schedule))
        .where(offer.reprice_at <= runtime.now())
        .limit(BATCH_ROWS)
    )
    while True:
        with runtime.db.reading() as connection:
            if connection.execute(due.limit(1)).first() is None:
                return
        with writing(runtime) as write:
            rows = write.connection.execute(due).all()
            updates, changes = [], []
            for row in rows:
                pricing = pricing_at(row.schedule, write.now)
                updates.append((*pricing, row.id))
                price = pricing.price if pricing.state == LIVE else None
                if price != row.price:
                    changes.append(PriceChange(row.id, price, row.currency, row.condition != "new"))
            update_rows(write.connection, offers, Pricing._fields, updates)
            record_price_changes(write, changes)
            write.touch(row.listing_id for row in rows)
