"""How a merchant's feeds stand, for the portal and the API. Counts come from pull records."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, func, select

from app.catalog.tables import offers
from app.ingest.pull_history import all_problems
from app.ingest.pull_tables import IMPORTED, INCOMPLETE, RUNNING, pulls
from app.merchants.tables import ACTIVE, FEED_EXISTS, feeds
from app.runtime import Runtime
from feeds.problems import Problem

_WITHOUT_REPORT = [column for column in pulls.c if column.name != "report"]


@dataclass(frozen=True)
class FeedStatus:
    feed: Row[Any]
    running: Row[Any] | None
    last_pull: Row[Any] | None  # the last one that ended
    last_import: Row[Any] | None  # the last one that read items
    held: int  # offers whose removal is held

    @property
    def queued(self) -> bool:
        return self.feed.state == ACTIVE and self.feed.pull_request is not None

    @property
    def busy(self) -> bool:
        return self.queued or self.running is not None

    @property
    def valid_items(self) -> int | None:
        pull = self.last_import
        return pull.new + pull.changed + pull.unchanged + pull.returned if pull else None


def feeds_of(connection: Connection, merchant_id: int) -> list[Row[Any]]:
    owned = (
        select(feeds).where(feeds.c.merchant_id == merchant_id, FEED_EXISTS).order_by(feeds.c.id)
    )
    return list(connection.execute(owned))


def find_own_feed(connection: Connection, merchant_id: int, feed_id: int) -> Row[Any] | None:
    owned = select(feeds).where(feeds.c.id == feed_id, feeds.c.merchant_id == merchant_id)
    return connection.execute(owned.where(FEED_EXISTS)).first()


def statuses_of(connection: Connection, wanted: list[Row[Any]]) -> list[FeedStatus]:
    feed_ids = [feed.id for feed in wanted]

    def latest(condition: Any) -> dict[int, Row[Any]]:
        newest = select(pulls.c.id).where(pulls.c.feed_id == feeds.c.id, condition)
        ids = select(newest.order_by(pulls.c.id.desc()).limit(1).correlate(feeds).scalar_subquery())
        ids = ids.where(feeds.c.id.in_(feed_ids))
        found = connection.execute(select(*_WITHOUT_REPORT).where(pulls.c.id.in_(ids)))
        return {pull.feed_id: pull for pull in found}

    running_ids = [feed.running_pull_id for feed in wanted if feed.running_pull_id]
    in_progress = select(*_WITHOUT_REPORT).where(
        pulls.c.id.in_(running_ids), pulls.c.outcome == RUNNING
    )
    running = {pull.feed_id: pull for pull in connection.execute(in_progress)}
    ended = latest(pulls.c.outcome != RUNNING)
    imported = latest(pulls.c.outcome.in_([IMPORTED, INCOMPLETE]))
    holding = select(offers.c.feed_id, func.count()).where(
        offers.c.feed_id.in_(feed_ids), offers.c.held_since.is_not(None)
    )
    held = {row[0]: row[1] for row in connection.execute(holding.group_by(offers.c.feed_id))}
    return [
        FeedStatus(f, running.get(f.id), ended.get(f.id), imported.get(f.id), held.get(f.id, 0))
        for f in wanted
    ]


def problems_with(
    runtime: Runtime, feed_id: int, code: str | None, field: str | None
) -> Iterator[Problem]:
    """Those of the last completed pull, or only the ones of one cause."""
    for problem in all_problems(runtime, feed_id):
        if (not code or problem.code == code) and (not field or problem.field == field):
            yield problem
