"""Fetches a graph's resources within a budget. A failure is a result, never an exception."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from urllib.parse import unquote, urlsplit

from feeds.http.addresses import Address
from feeds.http.client import Client, Limits
from feeds.limits import MB
from feeds.problems import FeedError, Problem
from feeds.skumd.addresses import normal, origin_of, shown

AT_ONCE = 4
REQUEST_SECONDS = 30
MAX_REDIRECTS = 5
_HTML_STARTS = (b"<!doctype html", b"<html", b"<head", b"<body")


@dataclass(frozen=True)
class Budget:
    documents: int
    resources: int
    bytes: int
    seconds: float
    sources: int = 0


V1_BUDGET = Budget(documents=31, resources=63, bytes=MB, seconds=12, sources=256)
DRAFT_BUDGET = Budget(documents=250, resources=600, bytes=32 * MB, seconds=25, sources=256)
CRAWL_BUDGET = Budget(documents=10_000, resources=11_000, bytes=128 * MB, seconds=300)


class Fault(Enum):
    STATUS = auto()  # the server said plainly that there is no such resource for us
    UNSAFE = auto()  # an address, a redirect or a certificate that we refuse
    TOO_LARGE = auto()
    UNCERTAIN = auto()  # another attempt might succeed
    OVER_BUDGET = auto()


_FAULTS = {
    "page_too_large": Fault.TOO_LARGE,
    **dict.fromkeys(("address_invalid", "address_not_https", "address_private"), Fault.UNSAFE),
    "redirect_refused": Fault.UNSAFE,
}


@dataclass
class Retrieved:
    requested: str
    url: str  # after redirects
    status: int = 0
    media_type: str = ""
    language: str = ""
    body: bytes = b""
    redirected: bool = False
    fault: Fault | None = None
    problem: Problem | None = None  # comes with a fault

    @property
    def reason(self) -> str:
        return self.problem.message if self.problem else ""

    @property
    def inconclusive(self) -> bool:
        return self.fault in (Fault.UNCERTAIN, Fault.OVER_BUDGET)

    @property
    def is_html(self) -> bool:
        return self.body[:200].lstrip(b"\xef\xbb\xbf \t\r\n").lower().startswith(_HTML_STARTS)


Fetch = Callable[[str, int, float], Retrieved]  # the address, most bytes, most seconds


def from_network(client: Client) -> Fetch:
    def fetch(url: str, max_bytes: int, seconds: float) -> Retrieved:
        got = Retrieved(url, url)

        def note_redirect(here: Address, there: Address) -> bool:
            got.redirected = True
            return True

        limits = Limits(seconds, body_bytes=max_bytes, redirects=MAX_REDIRECTS)
        try:
            response = client.get(url, limits=limits, may_redirect=note_redirect)
        except FeedError as error:
            got.fault, got.problem = _FAULTS.get(error.problem.code, Fault.UNCERTAIN), error.problem
            return got
        got.status, got.body = response.status, response.body
        got.url = response.url if got.redirected else url
        got.media_type = media_type_of(response.headers.get("Content-Type", ""))
        got.language = response.headers.get("Content-Language", "")
        if got.status != 200:
            passing = got.status >= 500 or got.status in (408, 425, 429)
            got.fault = Fault.UNCERTAIN if passing else Fault.STATUS
            got.problem = response.status_error().problem
        return got

    return fetch


def from_folder(folder: Path, origin: str) -> Fetch:
    """The folder stands for the site's root, and nothing outside it exists."""
    types = {".md": "text/markdown", ".xml": "application/xml", ".json": "application/json"}
    root = folder.resolve()

    def fetch(url: str, max_bytes: int, seconds: float) -> Retrieved:
        name = unquote(urlsplit(url).path).replace("\0", "").lstrip("/")
        try:
            path = (root / name).resolve()
            if origin_of(url) != origin or not path.is_relative_to(root):
                raise FileNotFoundError
            with path.open("rb") as file:
                body = file.read(max_bytes + 1)
        except OSError:
            problem = Problem("not_found", f"The folder has no file for {shown(url)}.")
            return Retrieved(url, url, 404, fault=Fault.STATUS, problem=problem)
        if len(body) > max_bytes:
            problem = Problem("page_too_large", f"The file is over {max_bytes:,} bytes.")
            return Retrieved(url, url, fault=Fault.TOO_LARGE, problem=problem)
        return Retrieved(url, url, 200, types.get(path.suffix, ""), body=body)

    return fetch


def media_type_of(content_type: str) -> str:
    return content_type.partition(";")[0].strip().lower()


class Reader:
    """Counts what is fetched against `budget`, which may be changed once the version is known."""

    def __init__(self, fetch: Fetch, budget: Budget) -> None:
        self.budget = budget
        self._fetch = fetch
        self._started = time.monotonic()
        self._resources = self._bytes = 0
        self._probed: set[str] = set()

    def get(self, url: str, max_bytes: int) -> Retrieved:
        return next(self.get_each([url], max_bytes))

    def get_each(self, urls: Sequence[str], max_bytes: int) -> Iterator[Retrieved]:
        """In order, a few at a time. The first that the budget does not cover is the last."""
        done = 0
        while done < len(urls):
            room = min(max_bytes, self.budget.bytes - self._bytes)
            count = min(AT_ONCE, self.budget.resources - self._resources)
            if room <= 0 or count <= 0 or self._seconds_left() <= 0:
                yield self._over_budget(urls[done])
                return
            for got in self._together(urls[done : done + count], room, AT_ONCE):
                done += 1
                self._resources += 1
                self._bytes += len(got.body)
                cut_short = got.fault is Fault.TOO_LARGE and room < max_bytes
                if cut_short or self._bytes > self.budget.bytes:
                    yield self._over_budget(got.requested)
                    return
                yield got

    def failing_sources(self, urls: Iterable[str]) -> Iterator[Retrieved]:
        """Ask once whether each page answers, without reading it, and yield those that do not."""
        pages = dict.fromkeys(normal(url.partition("#")[0]) for url in urls)
        fresh = [url for url in pages if url not in self._probed]
        room = self.budget.sources - len(self._probed)
        self._probed.update(fresh[:room])
        for got in self._together(fresh[:room], 1, 2 * AT_ONCE):
            if got.status in (401, 403):  # many sites turn programs away from pages that exist
                got.fault = Fault.UNCERTAIN
            if got.fault not in (None, Fault.TOO_LARGE) and got.status // 100 != 2:
                yield got
        if fresh[room:]:
            yield self._over_budget(fresh[room])

    def _seconds_left(self) -> float:
        return self.budget.seconds - (time.monotonic() - self._started)

    def _together(self, urls: Sequence[str], max_bytes: int, at_once: int) -> list[Retrieved]:
        def fetch(url: str) -> Retrieved:
            seconds = round(min(self._seconds_left(), REQUEST_SECONDS), 1)
            return self._fetch(url, max_bytes, seconds) if seconds > 0 else self._over_budget(url)

        with ThreadPoolExecutor(at_once) as pool:
            return list(pool.map(fetch, urls))

    def _over_budget(self, url: str) -> Retrieved:
        problem = Problem("skumd_crawl_incomplete", over_budget(self.budget))
        return Retrieved(url, url, fault=Fault.OVER_BUDGET, problem=problem)


def over_budget(budget: Budget) -> str:
    sources = f", {budget.sources} sources" if budget.sources else ""
    return (
        f"The reader's budget ran out: {budget.documents:,} documents, {budget.resources:,} "
        f"resources{sources}, {budget.bytes / MB:g} MiB or {budget.seconds:g} seconds."
    )
