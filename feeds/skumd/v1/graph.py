"""Checks 1.0.0 documents as they are served, and follows a catalogue to its product documents."""

from collections.abc import Iterator

from feeds.limits import MB
from feeds.skumd import sitemaps
from feeds.skumd.addresses import is_bare, is_safe, normal, origin_of, resolve, shown
from feeds.skumd.report import Coverage, Verdict
from feeds.skumd.retrieval import Fault, Reader, Retrieved, over_budget
from feeds.skumd.v1.model import MAX_BYTES, Catalog, Product
from feeds.skumd.v1.parsing import parse

MEDIA_TYPES = ("text/markdown", "text/plain")
CONTRACT, MISMATCH, UNFINISHED = "published_contract_failed", "graph_mismatch", "check_incomplete"


def check_delivery(
    got: Retrieved, verdict: Verdict, media_types: tuple[str, ...] = MEDIA_TYPES
) -> bool:
    """Whether the resource arrived, as one of these types."""
    url = shown(got.requested)
    if got.inconclusive:
        verdict.leave_unfinished(UNFINISHED, got.reason, url)
        verdict.unfinished.add("graph")
    elif got.fault:
        verdict.add(
            "resource_too_large" if got.fault is Fault.TOO_LARGE else CONTRACT, got.reason, url=url
        )
    elif got.media_type not in media_types or got.is_html:
        served = "a web page" if got.is_html else shown(got.media_type) or "no media type"
        verdict.add(CONTRACT, f"The address gives {served}, not {media_types[0]}.", url=url)
    else:
        return True
    return False


def check_sources(urls: list[str], reader: Reader, verdict: Verdict) -> None:
    for got in reader.failing_sources(urls):
        if got.inconclusive:
            check_delivery(got, verdict)
        else:
            verdict.add(CONTRACT, f"A Source fails: {got.reason}", url=shown(got.requested))


def discover(absent_root: Retrieved, reader: Reader) -> Retrieved:
    """After an exact 404 at /sku.md: the one catalogue that the home page declares, if any."""
    from lxml import etree

    origin = origin_of(absent_root.requested)
    home = reader.get(f"{origin}/", MB)
    if home.inconclusive:
        return home
    page = etree.fromstring(home.body, etree.HTMLParser()) if home.body.strip() else None
    if page is None or origin_of(home.url) != origin:
        return absent_root
    declared = {
        resolve(home.url, href) if is_bare(href := link.get("href", "").strip()) else ""
        for link in page.iter("link")
        if "alternate" in link.get("rel", "").lower().split()
        and (link.get("type", "").lower(), link.get("title")) == ("text/markdown", "SKU.md")
    }
    if len(declared) != 1 or origin_of(url := declared.pop()) != origin:
        return absent_root
    return reader.get(url, MAX_BYTES)


class Walk:
    """Follows a valid catalogue. Whatever is wrong on the way goes to `verdict`."""

    def __init__(
        self, url: str, catalog: Catalog, reader: Reader, verdict: Verdict, allow_http: bool = False
    ) -> None:
        self.advertised: set[str] = {normal(url)}
        self._root = normal(url)
        self._catalog = catalog
        self._reader = reader
        self._verdict = verdict
        self._allow_http = allow_http
        self._arrived: set[str] = set()
        self._discovered = self._fetched = self._checked = 0
        self._all_listed = True

    @property
    def coverage(self) -> Coverage:
        return Coverage.of(self._discovered, self._checked, self._all_listed)

    def products(self) -> Iterator[tuple[str, Product]]:
        """Each valid product document that belongs to the catalogue, with its final address."""
        listed: list[str] = []
        links = self._new(self._catalog.knowledge_urls(), self._root)
        for position, link in enumerate(links):
            got = self._reader.get(link, sitemaps.MAX_BYTES) if self._room() else None
            if got is None or got.fault is Fault.OVER_BUDGET:
                self._discovered += len(links) - position
                self._all_listed = False
                break
            if got.media_type in sitemaps.MEDIA_TYPES and not got.fault:
                listed += self._expand(got, may_be_index=True)
                continue
            self._discovered += 1
            if got.media_type not in MEDIA_TYPES and not link.endswith(".md"):  # perhaps a sitemap
                self._all_listed = False
            yield from self._product(got)
        self._discovered += len(listed)
        for got in self._reader.get_each(listed[: self._room()], MAX_BYTES):
            yield from self._product(got)
        if not self.coverage.complete:
            self._verdict.unfinished.add("graph")
            if self._fetched < self._discovered:
                self._verdict.leave_unfinished(UNFINISHED, over_budget(self._reader.budget))

    def _room(self) -> int:
        return self._reader.budget.documents - self._fetched

    def _mismatch(self, message: str, url: str) -> None:
        self._verdict.add(MISMATCH, message, url=shown(url))

    def _new(self, urls: list[str], lister: str) -> list[str]:
        new = []
        for url in urls:
            own = origin_of(url) == origin_of(self._root) and is_safe(url, self._allow_http)
            if not own or "#" in url:
                self._mismatch(
                    f"{shown(url)} is off the catalogue's origin, or has a fragment.", lister
                )
            elif normal(url) in self.advertised:
                self._mismatch(f"{shown(url)} is listed more than once.", lister)
            else:
                self.advertised.add(normal(url))
                new.append(url)
        return new

    def _arrives_once(self, got: Retrieved) -> bool:
        final = normal(got.url)
        if origin_of(final) != origin_of(self._root):
            self._mismatch("The address redirects off the catalogue's origin.", got.requested)
        elif final in self._arrived:
            self._mismatch(f"Another address also leads to {shown(final)}.", got.requested)
        else:
            self._arrived.add(final)
            return True
        return False

    def _expand(self, got: Retrieved, may_be_index: bool) -> list[str]:
        sitemap = self._sitemap(got)
        if sitemap and sitemap.is_index and not may_be_index:
            self._mismatch("A sitemap index may list only urlsets.", got.requested)
            sitemap = None
        if sitemap is None:
            self._all_listed = False
            return []
        locations = self._new(sitemap.locations, got.url)
        if not sitemap.is_index:
            return locations
        listed: list[str] = []
        for location in locations:
            child = self._reader.get(location, sitemaps.MAX_BYTES)
            listed += self._expand(child, may_be_index=False)
            if child.fault is Fault.OVER_BUDGET:
                break
        return listed

    def _sitemap(self, got: Retrieved) -> sitemaps.Sitemap | None:
        if check_delivery(got, self._verdict, sitemaps.MEDIA_TYPES) and self._arrives_once(got):
            try:
                return sitemaps.read_sitemap(got.body)
            except sitemaps.SitemapError as error:
                self._mismatch(str(error), got.requested)
        return None

    def _product(self, got: Retrieved) -> Iterator[tuple[str, Product]]:
        self._fetched += 1
        self._checked += not got.inconclusive
        if not check_delivery(got, self._verdict):
            if not got.inconclusive:
                self._mismatch("A listed document is not served.", got.requested)
        elif self._arrives_once(got):
            parsed = parse(got.body, got.url, self._allow_http)
            self._verdict.include(parsed.verdict)
            if not isinstance(parsed.document, Product):
                self._mismatch("This is not a valid 1.0.0 product document.", got.requested)
            elif normal(parsed.document.catalog.url) != self._root:
                self._mismatch(f"The Catalog link must be {shown(self._root)}.", got.requested)
            else:
                yield got.url, parsed.document
