"""Reads and writes the sitemaps that list documents."""

from collections.abc import Iterable
from typing import NamedTuple

from lxml import etree

NAMESPACE = "http://www.sitemaps.org/schemas/sitemap/0.9"
MEDIA_TYPES = ("application/xml", "text/xml", "application/sitemap+xml")
MAX_ENTRIES = 50_000
MAX_BYTES = 52_428_800
_ENTRY = {"urlset": "url", "sitemapindex": "sitemap"}


class SitemapError(Exception):
    pass


class Sitemap(NamedTuple):
    is_index: bool
    locations: list[str]


def _tag(name: str) -> str:
    return f"{{{NAMESPACE}}}{name}"


def read_sitemap(content: bytes) -> Sitemap:
    if b"<!DOCTYPE" in content or b"<!ENTITY" in content:
        raise SitemapError("The sitemap has a DTD or declares an entity.")
    parser = etree.XMLParser(
        encoding="utf-8", resolve_entities=False, no_network=True, remove_comments=True
    )
    try:
        root = etree.fromstring(content.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise SitemapError(f"The sitemap is not valid XML: {error.msg}.") from error
    kind = next((kind for kind in _ENTRY if root.tag == _tag(kind)), None)
    if kind is None:
        raise SitemapError(f"The root element is not a urlset or sitemapindex in {NAMESPACE}.")
    entries = list(root.iterchildren(_tag("*")))
    if not 1 <= len(entries) <= MAX_ENTRIES:
        raise SitemapError(f"The sitemap has {len(entries):,} entries, not 1 to {MAX_ENTRIES:,}.")
    locations = []
    for entry in entries:
        found = list(entry.iterchildren(_tag("loc")))
        if entry.tag != _tag(_ENTRY[kind]) or len(found) != 1 or len(found[0]):
            raise SitemapError(f"Each entry must be a {_ENTRY[kind]} element with one loc.")
        locations.append((found[0].text or "").strip())
    return Sitemap(kind == "sitemapindex", locations)


def build_sitemap(locations: Iterable[str], is_index: bool = False) -> bytes:
    kind = "sitemapindex" if is_index else "urlset"
    root = etree.Element(_tag(kind), nsmap={None: NAMESPACE})  # type: ignore[dict-item]
    for location in locations:
        etree.SubElement(etree.SubElement(root, _tag(_ENTRY[kind])), _tag("loc")).text = location
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True) + b"\n"
