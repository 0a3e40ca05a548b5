"""Pulls feeds at once, due or not, as `pricefold pull` does."""

from collections import defaultdict, deque
from collections.abc import Callable
from multiprocessing.pool import ThreadPool

from app.catalog.progress import Progress, unwatched
from app.catalog.upkeep import settle
from app.ingest.expiry import expire_offers
from app.ingest.leases import PULLABLE, lease_now
from app.ingest.pull import PullResult, pull
from app.merchants.registry import require_merchant
from app.merchants.tables import feeds
from app.runtime import Runtime


def pull_feeds(
    runtime: Runtime,
    slug: str | None = None,
    force: bool = False,
    progress: Progress = unwatched,
    on_result: Callable[[PullResult], None] = lambda result: None,
) -> list[PullResult]:
    """Pull and match the unpaused feeds of one merchant, or of all, several at a time."""
    by_origin = _feeds_by_origin(runtime, slug)
    total = sum(map(len, by_origin))
    results: list[PullResult] = []

    def work_through(feed_ids: deque[int]) -> None:
        while True:
            try:
                feed_id = feed_ids.popleft()
            except IndexError:
                return
            with lease_now(runtime, feed_id) as lease:
                if lease:
                    results.append(
                        result := pull(lease, force, unwatched if total > 1 else progress)
                    )
                    on_result(result)
            progress("Pulling", len(results), total)

    # Every host gets one thread before any gets a second.
    turns = range(runtime.settings.pulls_per_host)
    queues = [feed_ids for turn in turns for feed_ids in by_origin if len(feed_ids) > turn]
    with ThreadPool(max(1, min(runtime.settings.pull_processes, len(queues)))) as threads:
        threads.map(work_through, queues, chunksize=1)
    expire_offers(runtime)
    settle(runtime, progress)
    return sorted(results, key=lambda result: result.feed.id)


def _feeds_by_origin(runtime: Runtime, slug: str | None) -> list[deque[int]]:
    chosen = PULLABLE.add_columns(feeds.c.origin).order_by(feeds.c.id)
    by_origin: defaultdict[str, deque[int]] = defaultdict(deque)
    with runtime.db.reading() as connection:
        if slug is not None:
            chosen = chosen.where(feeds.c.merchant_id == require_merchant(connection, slug).id)
        for feed_id, origin in connection.execute(chosen):
            by_origin[origin].append(feed_id)
    return list(by_origin.values())
