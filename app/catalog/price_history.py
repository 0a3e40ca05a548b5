"""Each offer's prices over time, and what counts as a real drop."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import timedelta
from statistics import median_high
from typing import NamedTuple

from sqlalchemy import BigInteger, delete, func, select, type_coerce

from app.catalog.tables import offers, price_points
from app.catalog.writing import CatalogWrite
from app.database.bulk import among, insert_rows, stored, update_rows
from app.database.schema import to_micros

REFERENCE_PERIOD = timedelta(days=30)
_ABSURD_FACTOR = 5
_POINT_COLUMNS = ("offer_id", "at", "price", "currency", "second_hand")


class PriceChange(NamedTuple):
    offer_id: int
    price: int | None  # None: no longer on offer
    currency: str
    second_hand: bool


def usual_price(prices: Iterable[int]) -> int:
    """What an offer's prices are judged against. A tie goes high, so doubt never makes a low."""
    return median_high(prices)


def is_absurd(price: int, usual: int) -> bool:
    """So far from the offer's usual price that it must set no record and fire no alert."""
    return price * _ABSURD_FACTOR < usual or price > usual * _ABSURD_FACTOR


def record_first_prices(write: CatalogWrite, changes: Iterable[PriceChange]) -> None:
    now = to_micros(write.now)
    rows = [(offer_id, now, price, currency, worn) for offer_id, price, currency, worn in changes]
    insert_rows(write.connection, price_points, _POINT_COLUMNS, rows)


def record_price_changes(write: CatalogWrite, changes: Sequence[PriceChange]) -> None:
    """Add to these offers' histories, and note which of the new prices are drops."""
    if not changes:
        return
    ids = [change.offer_id for change in changes]
    same_moment = among(price_points.c.offer_id, ids) & (price_points.c.at == write.now)
    write.connection.execute(delete(price_points).where(same_moment))
    # Another host's clock may be ahead of ours, and a history must stay in order.
    ahead = select(offers.c.id, stored(offers.c.price_since)).where(
        among(offers.c.id, ids), offers.c.price_since > write.now
    )
    later = {offer_id: since + 1 for offer_id, since in write.connection.execute(ahead)}
    earlier = _recent_prices(write, [change.offer_id for change in changes if change.price])
    now = to_micros(write.now)
    references, points = [], []
    for offer_id, price, currency, worn in changes:
        at = later.get(offer_id, now)
        references.append((_reference(price, earlier[offer_id, currency, worn]), at, offer_id))
        points.append((offer_id, at, price, currency, worn))
    update_rows(write.connection, offers, ("reference_price", "price_since"), references)
    insert_rows(write.connection, price_points, _POINT_COLUMNS, points)


def _reference(price: int | None, earlier: list[int]) -> int | None:
    if not price or not earlier or price >= earlier[-1]:
        return None
    usual = usual_price([*earlier, price])
    lowest = min((old for old in earlier if not is_absurd(old, usual)), default=0)
    return lowest if price < lowest and not is_absurd(price, usual) else None


def _recent_prices(write: CatalogWrite, ids: list[int]) -> dict[tuple[int, str, bool], list[int]]:
    """The prices in force during the reference period, oldest first."""
    point, opening = price_points.c, price_points.alias().c
    period_start = write.now - REFERENCE_PERIOD
    in_force_since = (
        select(func.max(opening.at))
        .where(opening.offer_id == offers.c.id, opening.at <= period_start)
        .scalar_subquery()
    )
    query = (
        select(point.offer_id, point.currency, point.second_hand, point.price)
        .join_from(offers, price_points, point.offer_id == offers.c.id)
        .where(
            among(offers.c.id, ids),
            point.at >= func.coalesce(type_coerce(in_force_since, BigInteger), 0),
            point.at >= func.coalesce(type_coerce(offers.c.history_from, BigInteger), 0),
            point.price.is_not(None),
        )
        .order_by(point.at)
    )
    prices = defaultdict(list)
    for offer_id, currency, second_hand, price in write.connection.execute(query):
        prices[offer_id, currency, second_hand].append(price)
    return prices
