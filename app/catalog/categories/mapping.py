"""Reading and approving what merchants' categories map to.

A change only marks its row, in the caller's transaction. `upkeep.apply_mappings` then moves the
listings, so a crash in between loses nothing.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, func, select, update

from app.catalog.categories.tables import merchant_categories
from app.catalog.categories.taxonomy import category
from app.database.bulk import among
from app.errors import Refusal
from app.merchants.tables import merchants

_row = merchant_categories.c


class Suggestion(NamedTuple):
    category_id: str
    confidence: float  # 0 to 1; it orders suggestions and is no probability
    reason: str


@dataclass(frozen=True)
class MerchantCategory:
    id: int
    merchant_id: int
    merchant_name: str
    vertical: str
    path: str
    external_id: str
    google_category: str
    category_id: str | None
    approved_by: str | None
    # These three are empty until the suggesting job has seen the category.
    offer_count: int
    sample_titles: list[str]
    suggestions: list[Suggestion]


def waiting(
    connection: Connection,
    merchant_id: int | None = None,
    after: int = 0,
    limit: int = 50,
    approved: bool = False,
) -> list[MerchantCategory]:
    """A page of those that wait for approval, or of those that are mapped, oldest first."""
    query = (
        select(merchant_categories, merchants.c.name)
        .join(merchants)
        .where(_row.id > after, _row.category_id.is_not(None) if approved else _waits())
    )
    if merchant_id is not None:
        query = query.where(_row.merchant_id == merchant_id)
    return [
        MerchantCategory(
            id=row.id,
            merchant_id=row.merchant_id,
            merchant_name=row.name,
            vertical=row.vertical,
            path=row.path,
            external_id=row.external_id,
            google_category=row.google_category,
            category_id=row.category_id,
            approved_by=row.approved_by,
            offer_count=row.offer_count or 0,
            sample_titles=row.sample_titles or [],
            suggestions=[Suggestion(*each) for each in row.suggestions or ()],
        )
        for row in connection.execute(query.order_by(_row.id).limit(limit))
    ]


def _waits() -> Any:
    return _row.category_id.is_(None)


def count_waiting(connection: Connection) -> int:
    return connection.execute(select(func.count()).where(_waits())).scalar_one()


def approve(connection: Connection, chosen: Mapping[int, str], by: str, now: datetime) -> int:
    """Map each merchant category to its chosen category. One wrong choice refuses them all."""
    rows = connection.execute(
        select(_row.id, _row.vertical, _row.path).where(among(_row.id, chosen))
    ).all()
    if missing := set(chosen).difference(row.id for row in rows):
        raise Refusal(f"There is no merchant category {min(missing)}.")
    ids_for: dict[str, list[int]] = {}
    for row in rows:
        target = category(chosen[row.id])
        if target is None:
            raise Refusal(f"There is no category with the id {chosen[row.id][:80]!r}.")
        if target.vertical != row.vertical:
            raise Refusal(f"{target.path()} is not a category of {row.vertical}.")
        ids_for.setdefault(target.id, []).append(row.id)
    for category_id, ids in ids_for.items():
        _change(connection, ids, category_id=category_id, approved_by=by, approved_at=now)
    return len(rows)


def approve_suggested(connection: Connection, ids: Iterable[int], by: str, now: datetime) -> int:
    """Approve the first suggestion of each that has one and still waits."""
    rows = connection.execute(
        select(_row.id, _row.suggestions).where(among(_row.id, ids), _waits())
    )
    return approve(connection, {key: best[0][0] for key, best in rows if best}, by, now)


def withdraw(connection: Connection, ids: Iterable[int]) -> int:
    """Put mapped categories back in the queue."""
    blank = dict.fromkeys(("category_id", "approved_by", "approved_at"))
    return _change(connection, ids, **blank)


def _change(connection: Connection, ids: Iterable[int], **values: Any) -> int:
    changes = func.coalesce(_row.unapplied_changes, 0) + 1
    statement = update(merchant_categories).where(among(_row.id, ids))
    return connection.execute(statement.values(unapplied_changes=changes, **values)).rowcount
