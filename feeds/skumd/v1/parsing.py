"""Reads one 1.0.0 document and checks it, with no network."""

from bisect import bisect_right
from dataclasses import dataclass

from feeds.skumd.addresses import is_bare, is_safe, origin_of, shown, unsafe_among
from feeds.skumd.markdown import Markdown, Node, TooDeep, decode, not_utf8
from feeds.skumd.report import Verdict
from feeds.skumd.v1.model import (
    CATALOG_SECTIONS,
    MAX_BYTES,
    MAX_LINE_BYTES,
    PRODUCT_DATA,
    SOURCED_SECTIONS,
    Catalog,
    Link,
    Product,
)
from feeds.skumd.v1.preamble import CATALOG_LABELS, PRODUCT_LABELS, Preamble
from feeds.skumd.v1.records import read_records
from feeds.skumd.v1.shapes import (
    MISSING,
    Reading,
    link_items,
    list_items,
    plain_text,
    sourced_items,
    split_at,
)

Sections = list[tuple[Node, list[Node]]]
_PRODUCT_SECTIONS = (*SOURCED_SECTIONS, PRODUCT_DATA)


@dataclass
class Parsed:
    verdict: Verdict
    kind: str | None = None  # catalog or product
    document: Catalog | Product | None = None  # only when it is valid


def parse(content: bytes, url: str | None = None, allow_http: bool = False) -> Parsed:
    """With no `url`, the document is taken to live on the origin that its first link names."""
    verdict = Verdict(url and shown(url))
    markdown = _markdown(content, verdict)
    if markdown is None:
        return Parsed(verdict)
    reading = Reading(markdown, verdict, allow_http, origin_of(url) if url else None)
    blocks, sections = split_at("H2", markdown.blocks)
    preamble = Preamble(blocks, reading)
    is_product = _is_product(preamble, sections)
    if url and not (is_safe(url, allow_http) and (is_product or is_bare(url))):
        wanted = "credentials" if is_product else "credentials, query or fragment"
        verdict.add("invalid_url", f"The document's address must be HTTPS, with no {wanted}.")
    document = (_product if is_product else _catalog)(preamble, sections, reading)
    for node in markdown.html:
        reading.fault("unsafe_markdown", "The document has raw HTML.", node)
    names = _PRODUCT_SECTIONS if is_product else CATALOG_SECTIONS
    _check_every_link(sections, names, reading)
    verdict.issues = list({(i.code, i.line, i.message): i for i in verdict.issues}.values())
    kind = "product" if is_product else "catalog"
    return Parsed(verdict, kind, None if verdict.failed else document)


def _markdown(content: bytes, verdict: Verdict) -> Markdown | None:
    if len(content) > MAX_BYTES:
        verdict.add("resource_too_large", f"The document is over {MAX_BYTES:,} bytes.")
        return None
    for number, line in enumerate(content.splitlines(), 1):
        if len(line) > MAX_LINE_BYTES:
            message = f"The line is over {MAX_LINE_BYTES:,} bytes."
            verdict.add("resource_too_large", message, line=number)
            return None
    try:
        return Markdown(decode(content))
    except UnicodeDecodeError as error:
        verdict.add("unsafe_markdown", not_utf8(error))
    except TooDeep as error:
        verdict.add("unsafe_markdown", str(error))
    return None


def _is_product(preamble: Preamble, sections: Sections) -> bool:
    as_catalog = "Website" in preamble.lines
    as_product = any(label in preamble.lines for label in PRODUCT_LABELS[1:])
    if as_catalog != as_product:
        return as_product
    return bool(sections) and sections[0][0].content() == "Facts"


def _catalog(preamble: Preamble, sections: Sections, reading: Reading) -> Catalog:
    preamble.check_labels(CATALOG_LABELS)
    catalog = Catalog(preamble.title(), preamble.summary(), _own(preamble, "Website", reading), {})
    for name, (heading, blocks) in _recognised(sections, CATALOG_SECTIONS, reading).items():
        items = list_items(blocks, heading, reading)
        catalog.sections[name] = link_items(items, name in CATALOG_SECTIONS[:2], reading)
    return catalog


def _product(preamble: Preamble, sections: Sections, reading: Reading) -> Product:
    preamble.check_labels(PRODUCT_LABELS)
    title, summary = preamble.title(), preamble.summary()
    catalog, page = _own(preamble, "Catalog", reading), _own(preamble, "Product", reading)
    if not is_bare(catalog.url):
        reading.fault("invalid_url", "The Catalog link must have no query and no fragment.")
    product = Product(title, summary, catalog, page, preamble.updated(), {})
    for name, (heading, blocks) in _recognised(sections, _PRODUCT_SECTIONS, reading).items():
        if name == PRODUCT_DATA:
            product.data = read_records(heading, blocks, product.updated, reading)
        else:
            product.sections[name] = sourced_items(list_items(blocks, heading, reading), reading)
    return product


def _own(preamble: Preamble, label: str, reading: Reading) -> Link:
    link, node = preamble.link(label)
    if node:
        reading.origin = reading.origin or origin_of(link.url)
        reading.check_url(link.url, node, same_origin=True)
    return link


def _recognised(
    sections: Sections, names: tuple[str, ...], reading: Reading
) -> dict[str, tuple[Node, list[Node]]]:
    if not sections or plain_text(sections[0][0].children) != names[0]:
        first = sections[0][0] if sections else None
        reading.fault(MISSING, f'The first section must be "## {names[0]}".', first)
    found: dict[str, tuple[Node, list[Node]]] = {}
    for heading, blocks in sections:
        name = plain_text(heading.children) or ""
        if name in found:
            reading.fault(MISSING, f"The section {name} is a duplicate.", heading)
        elif name in names:
            if later := [other for other in found if names.index(other) > names.index(name)]:
                reading.fault(MISSING, f"{name} must come before {later[0]}.", heading)
            found[name] = heading, blocks
    return found


def _check_every_link(sections: Sections, names: tuple[str, ...], reading: Reading) -> None:
    markdown = reading.markdown
    starts = [markdown.line(heading) for heading, _ in sections]
    normative = [True, *(plain_text(heading.children) in names for heading, _ in sections)]

    def check_reference(line: int) -> None:
        if normative[bisect_right(starts, line)]:
            message = "Link references and definitions may stand only in sections of your own."
            reading.verdict.add("invalid_url", message, line=line)

    definitions = markdown.definitions()
    addresses = [link.url for link in markdown.links] + [url for _, url in definitions]
    unsafe = set(unsafe_among(addresses, reading.allow_http))
    for link in markdown.links:
        if link.url in unsafe:
            reading.check_url(link.url, link)
        if link.is_reference:
            check_reference(markdown.line(link))
    for line, url in definitions:
        check_reference(line)
        if url in unsafe:
            message = f"{shown(url)} is not an HTTPS address without credentials."
            reading.verdict.add("invalid_url", message, line=line)
