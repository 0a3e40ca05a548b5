"""Pages by key, so that the last page of a long table is as quick as the first."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Row, Select

from app.database.connection import Database

PAGE_SIZE = 50
_EXPORT_PAGE_SIZE = 2000


class Page(NamedTuple):
    rows: Sequence[Row[Any]]
    next_key: int | None  # None on the last page


def newest_first(
    db: Database,
    query: Select[Any],
    key: ColumnElement[Any],
    before: int | None,
    size: int = PAGE_SIZE,
) -> Page:
    query = query if before is None else query.where(key < before)
    return read_page(db, query.order_by(key.desc()), key, size)


def oldest_first(
    db: Database,
    query: Select[Any],
    key: ColumnElement[Any],
    after: int | None,
    size: int = PAGE_SIZE,
) -> Page:
    query = query if after is None else query.where(key > after)
    return read_page(db, query.order_by(key), key, size)


def read_page(db: Database, ordered: Select[Any], key: ColumnElement[Any], size: int) -> Page:
    with db.reading() as connection:
        rows = connection.execute(ordered.limit(size + 1)).all()
    return Page(rows[:size], rows[size - 1]._mapping[key] if len(rows) > size else None)


def every_row(page_at: Callable[[int | None, int], Page]) -> Iterator[Row[Any]]:
    """Follow `page_at(key, size)` to the end, holding no connection in between."""
    key = None
    while True:
        rows, key = page_at(key, _EXPORT_PAGE_SIZE)
        yield from rows
        if key is None:
            return
