"""Writes 1.0.0 documents. Equal data gives equal bytes, and no text can leave its field."""

import re
from collections.abc import Iterable, Iterator

from msgspec.structs import astuple

from feeds.skumd.addresses import origin_of
from feeds.skumd.markdown import one_line
from feeds.skumd.v1.model import (
    CATALOG_SECTIONS,
    IDENTITY_LABELS,
    PRODUCT_DATA,
    SOURCED_SECTIONS,
    VERSION_LINE,
    Catalog,
    Identity,
    Link,
    LinkItem,
    Product,
    ProductData,
    SourcedItem,
)

_ENTITY = r"&(?=#?\w+;)"
# An underscore inside a word is no markup, and documents are read as source too.
_MARKUP = re.compile(rf"[\\`*\[\]<>#~|]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])|{_ENTITY}")
_BLOCK_START = re.compile(r"^([0-9]+(?=[.)](?: |$))|(?=[-+]))")
_IN_ADDRESS = re.compile(rf"[()]|{_ENTITY}")

Fields = Iterable[tuple[str, str | None]]


def build_catalog(catalog: Catalog) -> str:
    blocks = [_preamble(catalog, f"Website: {_link(catalog.website)}")]
    for name in CATALOG_SECTIONS:
        if items := catalog.sections.get(name):
            blocks.append("\n".join([f"## {name}", *map(_link_line, items)]))
    return "\n\n".join(blocks) + "\n"


def build_product(product: Product) -> str:
    metadata = (
        f"Catalog: {_link(product.catalog)}",
        f"Product: {_link(product.page)}",
        f"Updated: {_inline(product.updated)}",
    )
    blocks = [_preamble(product, *metadata)]
    for name in SOURCED_SECTIONS:
        if items := product.sections.get(name):
            blocks.append("\n".join([f"## {name}", *map(sourced_line, items)]))
    if records := list(_records(product.data)):
        blocks += [f"## {PRODUCT_DATA}", *records]
    return "\n\n".join(blocks) + "\n"


def sourced_line(item: SourcedItem) -> str:
    return _link_line(LinkItem(item.text, tuple(Link("Source", url) for url in item.sources)))


def _inline(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", one_line(text))


def _leading(text: str) -> str:
    """For the start of a block, where `- ` and `1. ` would open a list."""
    return _BLOCK_START.sub(r"\1\\", _inline(text))


def _link(link: Link) -> str:
    if origin_of(link.url) is None:
        raise ValueError("A link needs an absolute web address with no credentials.")
    address = _IN_ADDRESS.sub(r"\\\g<0>", link.url)
    return f"[{_inline(link.label)}]({address})"


def _link_line(item: LinkItem) -> str:
    return " ".join(filter(None, ["-", _leading(item.text), *map(_link, item.links)]))


def _preamble(document: Catalog | Product, *metadata: str) -> str:
    head = [f"# {_inline(document.title)}", f"> {_leading(document.summary)}"]
    return "\n".join([*head, "", VERSION_LINE, *metadata])


def _record(heading: str, fields: Fields) -> str:
    lines = [f"- {label}: {_inline(value)}" for label, value in fields if value is not None]
    return "\n".join([f"### {_inline(heading)}", *lines])


def _identity(identity: Identity) -> Fields:
    return zip(IDENTITY_LABELS, astuple(identity), strict=True)


def _records(data: ProductData) -> Iterator[str]:
    if data.identity != Identity():
        yield _record("Identity", _identity(data.identity))
    for variant in data.variants:
        yield _record(f"Variant {variant.id}", [("URL", variant.url), *_identity(variant.identity)])
    for evidence in data.evidence:
        labels = ("URL", "Quote", "Kind", "Checked", "Review", "Reachable")
        yield _record(f"Evidence {evidence.id}", zip(labels, astuple(evidence)[1:], strict=True))
    for attribute in data.attributes:
        fields = {
            "Key": attribute.key,
            "Type": attribute.type,
            "State": attribute.state,
            "Scope": attribute.scope,
            "Evidence": ", ".join(attribute.evidence) or "-",
            "Value": attribute.value,
            "Unit": attribute.unit,
            "Conditions": attribute.conditions,
        }
        yield _record(f"Attribute {attribute.id}", fields.items())
    for live in data.live:
        yield _record(
            f"Live {live.id}", [("Scope", live.scope), ("Kind", live.kind), ("URL", live.url)]
        )
