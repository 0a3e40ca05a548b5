"""Tells which version a document means to be, so that it is judged by that version alone."""

import re

from feeds.skumd.addresses import is_root
from feeds.skumd.draft.document import LARGEST, has_front_matter
from feeds.skumd.report import DRAFT, V1, Specification
from feeds.skumd.retrieval import Reader, Retrieved

_V1_METADATA = re.compile(rb"(?:^|[\r\n])[ >*_]*(?:SKU\.md|Website|Catalog|Product|Updated):")


def version_of(content: bytes) -> Specification:
    head = content[:LARGEST]
    if has_front_matter(head) and b"schema_version" in head:
        return DRAFT
    return V1 if _V1_METADATA.search(head) or b"sku.md/spec/" in head else DRAFT


def fetch_document(url: str, reader: Reader) -> Retrieved:
    """With 1.0.0's second way to find a catalogue, when /sku.md is certainly absent."""
    from feeds.skumd.v1.graph import discover

    got = reader.get(url, LARGEST)
    return discover(got, reader) if got.status == 404 and is_root(url) else got
