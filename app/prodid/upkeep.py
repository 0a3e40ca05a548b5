"""What follows from the passing of time, and from changes to sources and grants."""

from datetime import timedelta

from sqlalchemy import ColumnElement, delete, select

from app.prodid.sources import WRITING_LOCK
from app.prodid.tables import sources
from app.runtime import Runtime

# How long the status of a name that publishes nothing can be read.
STRANGERS_KEPT_FOR = timedelta(days=1)


def keep_up(runtime: Runtime) -> None:
    """Safe to repeat or to interrupt, and cheap when there is nothing to do."""
    now = runtime.now()
    forgotten = (
        sources.c.hosts.is_(None)
        & sources.c.due_at.is_(None)
        & (sources.c.crawled_at < now - STRANGERS_KEPT_FOR)
    )
    if _ids(runtime, forgotten):
        with runtime.db.writing() as connection:
            connection.execute(delete(sources).where(forgotten))
    for source_id in _ids(runtime, sources.c.withdraw_at <= now):
        from app.prodid.storing import withdraw_source

        with runtime.db.lock(WRITING_LOCK, wait=False) as won:
            if won:
                withdraw_source(runtime, source_id)
    for source_id in _ids(runtime, sources.c.changes != sources.c.changes_applied):
        from app.prodid.linking import bring_into_effect

        bring_into_effect(runtime, source_id)


def _ids(runtime: Runtime, which: ColumnElement[bool]) -> list[int]:
    with runtime.db.reading() as connection:
        return list(connection.scalars(select(sources.c.id).where(which)))
