"""What happens to offers that a snapshot leaves out. None is ever deleted."""

from collections.abc import Iterable
from datetime import datetime

from sqlalchemy import ColumnElement, select, update

from app.catalog.presentation import refresh_listings
from app.catalog.price_history import PriceChange, record_price_changes
from app.catalog.tables import LAPSED, LIVE, RETIRED, offers
from app.catalog.writing import BATCH_ROWS, writing
from app.database.bulk import among, batched
from app.runtime import Runtime


def retire(runtime: Runtime, feed_id: int, external_ids: Iterable[str]) -> int:
    return sum(
        _take_off(runtime, _named(feed_id, batch), RETIRED)
        for batch in batched(external_ids, BATCH_ROWS)
    )


def lapse(runtime: Runtime, feed_id: int, external_ids: Iterable[str]) -> None:
    """Stop showing these offers' prices, without retiring them."""
    for batch in batched(external_ids, BATCH_ROWS):
        _take_off(runtime, _named(feed_id, batch), LAPSED, offers.c.state == LIVE)


def release_held(runtime: Runtime, feed_id: int, held_before: datetime | None = None) -> int:
    """Retire the offers whose removal was held: all of them, or those held long enough."""
    since = offers.c.held_since
    held = since <= held_before if held_before else since.is_not(None)
    return _take_off_all(runtime, (offers.c.feed_id == feed_id) & held, RETIRED)


def lapse_unconfirmed(runtime: Runtime, feed_id: int, before: datetime) -> int:
    """Hide offers that incomplete snapshots have not reached since `before`."""
    overdue = (offers.c.unconfirmed_since <= before) & (offers.c.state == LIVE)
    return _take_off_all(runtime, (offers.c.feed_id == feed_id) & overdue, LAPSED)


def flag(
    runtime: Runtime, feed_id: int, external_ids: Iterable[str], **flags: datetime | None
) -> None:
    """Set or clear `held_since` and `unconfirmed_since`."""
    for batch in batched(external_ids, BATCH_ROWS):
        with writing(runtime) as write:
            write.connection.execute(update(offers).where(_named(feed_id, batch)).values(flags))


def _named(feed_id: int, external_ids: list[str]) -> ColumnElement[bool]:
    return (offers.c.feed_id == feed_id) & among(offers.c.external_id, external_ids)


def _take_off_all(runtime: Runtime, which: ColumnElement[bool], state: str) -> int:
    with runtime.db.reading() as connection:
        ids = connection.scalars(select(offers.c.id).where(which)).all()
    return sum(
        _take_off(runtime, among(offers.c.id, batch), state, which)
        for batch in batched(ids, BATCH_ROWS)
    )


def _take_off(
    runtime: Runtime, which: ColumnElement[bool], state: str, *still: ColumnElement[bool]
) -> int:
    offer = offers.c
    values = {"state": state, "held_since": None, "reprice_at": None, "pushed_at": None}
    if state == RETIRED:
        values["unconfirmed_since"] = None
    with writing(runtime) as write:
        rows = write.connection.execute(
            update(offers)
            .where(which, *still, offer.state != RETIRED)
            .values(values)
            .returning(offer.id, offer.listing_id, offer.currency, offer.condition)
        ).all()
        gone = [PriceChange(row.id, None, row.currency, row.condition != "new") for row in rows]
        record_price_changes(write, gone)
        refresh_listings(write, (row.listing_id for row in rows))
    return len(rows)
