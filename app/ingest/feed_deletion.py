"""Deleting a feed. Its offers are hidden at once and then retired, so their history stays."""

from sqlalchemy import Connection, delete, select

from app.catalog import offer_life
from app.catalog.progress import Progress
from app.catalog.tables import RETIRED, offers
from app.ingest.leases import feed_lock, update_feed
from app.ingest.pull_tables import feed_pages
from app.merchants.feed_operations import mark_deleted
from app.merchants.push_endpoints import forget_endpoint
from app.runtime import Runtime
from app.tasks.requests import request_task


def delete_feed(runtime: Runtime, connection: Connection, feed_id: int) -> None:
    """Call it inside `changing_secrets`."""
    mark_deleted(runtime, connection, feed_id)
    forget_endpoint(connection, feed_id)
    request_task(runtime, connection, "retire_deleted", {"feed_id": feed_id})


def retire_deleted(runtime: Runtime, progress: Progress, feed_id: int) -> int:
    progress("Removing", 0, None)
    # A pull that was running at the deletion may still write offers.
    with feed_lock(runtime, feed_id, wait=True):
        with runtime.db.writing() as connection:
            update_feed(connection, feed_id, pages_key=None, consecutive_failures=0)
            connection.execute(delete(feed_pages).where(feed_pages.c.feed_id == feed_id))
        left = select(offers.c.external_id).where(
            offers.c.feed_id == feed_id, offers.c.state != RETIRED
        )
        with runtime.db.reading() as connection:
            external_ids = connection.scalars(left).all()
        return offer_life.retire(runtime, feed_id, external_ids)
