"""Opens a file as a page of whichever format it is in."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from feeds.formats.spec_json import JsonPage
from feeds.options import ReadOptions
from feeds.page import Checker, Page
from feeds.source import Source

__all__ = ["Checker", "Page", "ReadOptions", "open_page"]


@contextmanager
def open_page(path: Path | str, options: ReadOptions) -> Iterator[Page]:
    """Raises FeedError, on opening or among the batches, for whatever fails the whole page."""
    with ExitStack() as cleanup:
        yield JsonPage(Source(Path(path), cleanup), options)
