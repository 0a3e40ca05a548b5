"""Shoppers' reports of a wrong price or product, and the admin's queue of them."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row, func, insert, select, update

from app.catalog.tables import listings, offers
from app.merchants.tables import merchants
from app.runtime import Runtime
from app.shoppers.tables import shopper_reports as reports

KINDS = {
    "wrong_price": "Wrong price",
    "wrong_product": "Wrong product",
    "unavailable": "Not available",
    "other": "Something else",
}
MAX_NOTE_LENGTH = 1000
_OPEN = reports.c.resolved_at.is_(None)


def file_report(
    runtime: Runtime, listing_id: int, offer_id: int | None, kind: str, note: str
) -> None:
    """A report that is in the queue already, word for word, is not added again."""
    values = {"listing_id": listing_id, "offer_id": offer_id, "kind": kind, "note": note}
    same = [reports.c[name] == value for name, value in values.items()]
    with runtime.db.writing() as connection:
        if connection.scalar(select(reports.c.id).where(_OPEN, *same)):
            return
        terms = select(offers.c.price, offers.c.currency).where(offers.c.id == offer_id)
        shown: Any = connection.execute(terms).mappings().first() or {}
        connection.execute(insert(reports).values(**values, **shown, created_at=runtime.now()))


def open_reports(connection: Connection, after: int = 0, size: int = 50) -> Sequence[Row[Any]]:
    """The queue, oldest first. The offer's columns are None in a report about a whole listing."""
    return connection.execute(
        select(
            reports,
            listings.c.title.label("listing_title"),
            listings.c.slug.label("listing_slug"),
            offers.c.title.label("offer_title"),
            offers.c.url.label("offer_url"),
            offers.c.price.label("price_now"),
            offers.c.currency.label("currency_now"),
            offers.c.merchant_id,
            merchants.c.name.label("merchant_name"),
        )
        .join_from(reports, listings, listings.c.id == reports.c.listing_id)
        .outerjoin(offers, offers.c.id == reports.c.offer_id)
        .outerjoin(merchants, merchants.c.id == offers.c.merchant_id)
        .where(_OPEN, reports.c.id > after)
        .order_by(reports.c.id)
        .limit(size)
    ).all()


def count_open_reports(connection: Connection) -> int:
    return connection.execute(select(func.count()).select_from(reports).where(_OPEN)).scalar_one()


def resolve_report(connection: Connection, report_id: int, by: str, now: datetime) -> bool:
    """Take a report off the queue. False if it was not on it."""
    resolve = update(reports).where(reports.c.id == report_id, _OPEN)
    return bool(connection.execute(resolve.values(resolved_at=now, resolved_by=by)).rowcount)
