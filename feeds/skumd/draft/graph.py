"""The checks that need a draft document's parents, siblings or outside references."""

from collections.abc import Iterator
from functools import reduce

import msgspec

from feeds.problems import quote
from feeds.skumd.addresses import shown
from feeds.skumd.draft.delivery import check_arrival, check_delivery
from feeds.skumd.draft.document import LARGEST, Document
from feeds.skumd.draft.references import (
    USABLE,
    Declarations,
    check_references,
    identifier_of,
)
from feeds.skumd.draft.schema import pointer, strict_faults
from feeds.skumd.draft.walking import Visit
from feeds.skumd.report import Verdict
from feeds.skumd.retrieval import Reader


def check_graph(visits: Iterator[Visit], reader: Reader, verdict: Verdict) -> None:
    owners: dict[tuple[str, ...], str] = {}
    evidence: list[str] = []
    live: list[str] = []
    for visit in visits:
        own, document = Verdict(shown(visit.url)), visit.document
        declared = reduce(Declarations.extended_by, visit.chain or [document], Declarations())
        if visit.chain:
            check_references(document, declared, own, whole_chain=True)
        _check_unique_in_market(visit, declared.checkout_key, owners, own)
        _check_json(document, reader, own)
        verdict.include(own)
        for entry in declared.entries.values():
            url = entry.get("url") or entry.get("discovery", {}).get("url")
            live += [url] if url and entry["status"] in USABLE else []
        for _, _, entry in document.knowledge():
            evidence += filter(None, map(entry.get, ("source_url", "evidence_url")))
    for got in reader.failing_sources(live):
        if got.inconclusive:
            verdict.leave_unfinished("LIVE_REFERENCE_UNAVAILABLE", got.reason, shown(got.requested))
        else:
            verdict.add("LIVE_REFERENCE_UNAVAILABLE", got.reason, url=shown(got.requested))
    for got in reader.failing_sources(evidence):
        check_arrival(got, verdict)


def _check_unique_in_market(
    visit: Visit, checkout_key: str | None, owners: dict[tuple[str, ...], str], verdict: Verdict
) -> None:
    """One variant may stand in several documents, but only for other markets or languages."""
    data = visit.document.data
    for path, variant in visit.document.variants():
        edition = (data["market"]["country"], data["market"]["currency"], data["content_language"])
        for kind in dict.fromkeys(("variant_id", "sku", checkout_key or "sku")):
            value = identifier_of(variant, kind)
            owner = owners.setdefault((*edition, kind, value), visit.url) if value else visit.url
            if owner != visit.url:
                code = "CHECKOUT_KEY_INVALID" if kind == checkout_key else "IDENTIFIER_NOT_UNIQUE"
                verdict.add(code, f"{shown(owner)} also has the {kind} {quote(value)}.", path)


def _check_json(document: Document, reader: Reader, verdict: Verdict) -> None:
    url = document.data.get("representations", {}).get("json")
    if not url or not check_delivery(got := reader.get(url, LARGEST), verdict, "application/json"):
        return
    try:
        data = msgspec.json.decode(got.body.removeprefix(b"\xef\xbb\xbf"))
        faults = strict_faults(document.kind, data)
    except (ValueError, RecursionError):
        verdict.add("RESOURCE_PARSE_FAILED", "The representation is not JSON.", url=shown(url))
        return
    for path, message in faults:
        verdict.add("REPRESENTATION_SCHEMA_MISMATCH", message, pointer(path), url=shown(url))
    if not faults and data != document.data:
        field = next(
            key for key in data | document.data if data.get(key, ...) != document.data.get(key, ...)
        )
        message = f"The JSON and the Markdown differ in {quote(field)}."
        verdict.add("REPRESENTATION_REVISION_MISMATCH", message, pointer([field]), url=shown(url))
