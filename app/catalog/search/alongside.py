"""Indexes on another core while this process changes many listings."""

import multiprocessing
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection

from app.catalog.search.indexing import catch_up
from app.child_processes import become_worker, give_back_freed_blocks, spare_cores
from app.runtime import Runtime, open_runtime
from app.settings import Settings

# Starting the process costs about as much as indexing this many listings.
_WORTH_A_PROCESS = 15_000
_SECONDS_BETWEEN_LOOKS = 0.1


@contextmanager
def indexing_alongside(runtime: Runtime, listings_expected: int) -> Iterator[None]:
    """Only a head start: the caller's own `catch_up` does the rest, and reports any fault."""
    if listings_expected < _WORTH_A_PROCESS or not spare_cores():
        yield
        return
    context = multiprocessing.get_context("spawn")
    stopped, stop = context.Pipe(duplex=False)
    child = context.Process(target=_follow, args=(runtime.settings, stopped))
    child.start()
    try:
        yield
    finally:
        stop.close()
        child.join()


def _follow(settings: Settings, stopped: Connection) -> None:
    become_worker()
    give_back_freed_blocks()
    with suppress(Exception):
        runtime = open_runtime(settings)
        while not stopped.poll(_SECONDS_BETWEEN_LOOKS):
            catch_up(runtime)
