"""Reading the records of pulls, and pruning them."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import Any

import msgspec
from sqlalchemy import Connection, Row, delete, func, select

from app.database.bulk import among, in_pages
from app.ingest.pull_tables import RUNNING, feed_pages, pulls
from app.merchants.tables import FEED_EXISTS, feeds, merchants
from app.runtime import Runtime
from feeds.problems import Problem
from feeds.report import Report

KEPT_FOR = timedelta(days=30)


def pulls_of(
    connection: Connection, feed_id: int, before: int | None = None, size: int = 50
) -> Sequence[Row[Any]]:
    """Newest first, starting below the pull id `before`."""
    newest = select(pulls).where(pulls.c.feed_id == feed_id).order_by(pulls.c.id.desc())
    return connection.execute(
        (newest if before is None else newest.where(pulls.c.id < before)).limit(size)
    ).all()


def failure_of(pull: Row[Any]) -> Problem | None:
    return msgspec.convert(pull.failure, Problem | None)


def report_of(connection: Connection, pull: Row[Any]) -> Report:
    """The problems in the feed as of this pull. One that read no page shares an earlier report."""
    latest = (
        select(pulls.c.report)
        .where(pulls.c.feed_id == pull.feed_id, pulls.c.id <= pull.id, pulls.c.report.is_not(None))
        .order_by(pulls.c.id.desc())
    )
    return msgspec.convert(pull.report or connection.scalar(latest.limit(1)) or {}, Report)


def all_problems(runtime: Runtime, feed_id: int) -> Iterator[Problem]:
    """Every problem in the pages of the last completed pull."""
    from app.ingest.page_memory import unpack_problems  # it loads the item rules

    stored = select(feed_pages.c.item_count, feed_pages.c.problems).order_by(feed_pages.c.number)
    with runtime.db.reading() as connection:
        pages = connection.execute(stored.where(feed_pages.c.feed_id == feed_id)).all()
    items_before = 0
    for item_count, packed in pages:
        yield from unpack_problems(packed, items_before)
        items_before += item_count


def feed_rows(runtime: Runtime) -> Iterator[list[dict[str, Any]]]:
    """Pages of what `pricefold export feeds` prints."""
    latest = select(pulls).where(pulls.c.feed_id == feeds.c.id, pulls.c.outcome != RUNNING)
    latest = latest.order_by(pulls.c.id.desc()).limit(1)
    registered = select(
        feeds,
        merchants.c.slug,
        latest.with_only_columns(pulls.c.outcome).scalar_subquery().label("outcome"),
        latest.with_only_columns(pulls.c.failure).scalar_subquery().label("failure"),
    ).join_from(feeds, merchants)
    pulled = registered.where(feeds.c.url.is_not(None), FEED_EXISTS)
    for page in in_pages(runtime.db, pulled, feeds.c.id):
        yield [
            {
                "id": feed.id,
                "merchant": feed.slug,
                "url": feed.url,
                "vertical": feed.vertical,
                "auth": feed.auth,
                "state": feed.state,
                "paused_by": feed.paused_by,
                "offers_hidden": feed.offers_hidden,
                "pull_interval_minutes": feed.pull_interval_minutes,
                "consecutive_failures": feed.consecutive_failures,
                "last_pulled_at": _written(feed.last_pulled_at),
                "next_pull_at": None if feed.paused_by else _written(feed.next_pull_at),
                "last_outcome": feed.outcome,
                "last_problem": feed.failure and feed.failure["code"],
                "last_message": feed.failure and feed.failure["message"],
            }
            for feed in page
        ]


def prune_pulls(runtime: Runtime) -> None:
    """Each feed keeps its latest record and its latest report, however old."""
    last = select(func.max(pulls.c.id)).group_by(pulls.c.feed_id)
    old = select(pulls.c.id).where(pulls.c.started_at < runtime.now() - KEPT_FOR)
    with runtime.db.reading() as connection:
        kept = {*connection.scalars(last)}
        kept |= {*connection.scalars(last.where(pulls.c.report.is_not(None)))}
    for page in in_pages(runtime.db, old, pulls.c.id):
        with runtime.db.writing() as connection:
            connection.execute(delete(pulls).where(among(pulls.c.id, {r.id for r in page} - kept)))


def _written(moment: datetime | None) -> str | None:
    return moment.isoformat().replace("+00:00", "Z") if moment else None
