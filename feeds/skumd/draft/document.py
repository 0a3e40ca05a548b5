"""A draft document whose syntax is sound, and the ways into its data."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from feeds.limits import MB
from feeds.skumd.draft.body import Body
from feeds.skumd.markdown import TooDeep, decode, not_utf8
from feeds.skumd.report import Verdict

MANIFEST, PARTITION, PRODUCT = "catalog_manifest", "partition_index", "product_document"
MAX_BYTES = {MANIFEST: 256 * 1024, PARTITION: MB, PRODUCT: 100 * 1024}
LARGEST = max(MAX_BYTES.values())
MAX_BODY_MARKS = 100_000
COLLECTIONS = ("facts", "claims", "disclosures", "guidance", "limitations", "compatibility")

_OPENING = re.compile(r"\s*?^---[ \t]*\n", re.MULTILINE)
_CLOSING = re.compile(r"\n---[ \t]*(?:\n|\Z)")
_BLANK_LINES = re.compile("\n\n+")
_MARKS = (*"\n*_[`>", "- ", "+ ", ". ", ") ")  # each may open a node of the Markdown

Data = dict[str, Any]


@dataclass
class Document:
    """All but `kind` and `holder` take the data to have passed a schema."""

    data: Data
    body: Body
    body_line: int  # how many lines stand before the body
    skus: list[str] = field(init=False)  # as written, so also of variants that are dropped later

    def __post_init__(self) -> None:
        variants = self.holder("variants")[1]
        listed = variants if isinstance(variants, list) else []
        self.skus = [str(v["sku"]).strip() for v in listed if isinstance(v, dict) and "sku" in v]

    @property
    def kind(self) -> str | None:
        kind = self.data.get("document_type")
        return kind if kind in (MANIFEST, PARTITION, PRODUCT) else None

    def holder(self, name: str) -> tuple[str, Any]:
        """The draft does not say whether variants and knowledge stand in `product` or beside it."""
        product = self.data.get("product")
        if name not in self.data and isinstance(product, dict) and name in product:
            return f"/product/{name}", product[name]
        return f"/{name}", self.data.get(name)

    def variants(self) -> Iterator[tuple[str, Data]]:
        path, variants = self.holder("variants")
        return ((f"{path}/{n}", variant) for n, variant in enumerate(variants or []) if variant)

    def knowledge(self) -> Iterator[tuple[str, str, Data]]:
        """The path, the collection and the entry, with plain text as an entry's statement."""
        path, knowledge = self.holder("knowledge")
        for name in COLLECTIONS:
            for n, entry in enumerate((knowledge or {}).get(name) or []):
                if entry:
                    entry = {"statement": entry} if isinstance(entry, str) else entry
                    yield f"{path}/{name}/{n}", name, entry

    def entrypoints(self) -> list[Data]:
        return list(filter(None, self.data.get("catalog", {}).get("entrypoints", [])))


def applies_to(entry: Data) -> list[str]:
    scope = entry.get("applies_to", [])
    return [scope] if isinstance(scope, str) else scope


def moment(text: str) -> datetime:
    """Any RFC 3339 time, with a leap second and the year 0000 moved to what Python can hold."""
    parsed = datetime.fromisoformat(
        re.sub(r"(?<=T\d\d:\d\d):60", ":59", max(text.upper(), "0002-01-01T00:00:00Z"))
    )
    return min(parsed, datetime(9998, 1, 1, tzinfo=UTC)).astimezone(UTC)


def has_front_matter(content: bytes) -> bool:
    return content[:1024].lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"---")


def read_document(content: bytes, verdict: Verdict) -> Document | None:
    from feeds.skumd.draft.front_matter import YamlFault, load

    if not _fits("A document", len(content), LARGEST, verdict):
        return None
    try:
        text = decode(content)
    except UnicodeDecodeError as error:
        verdict.add("ENCODING_INVALID", not_utf8(error))
        return None
    opening = _OPENING.match(text)
    closing = opening and _CLOSING.search(text, opening.end() - 1)
    if not opening or not closing:
        message = "There is no front matter between two lines of ---, and no 1.0.0 version line."
        verdict.add("FRONTMATTER_MISSING", message)
        return None
    body = text[closing.end() :]
    if _count_marks(body) > MAX_BODY_MARKS:
        message = f"The body has over {MAX_BODY_MARKS:,} lines and marks of Markdown."
        verdict.add("YAML_LIMIT_EXCEEDED", message)
        return None
    try:
        # The blank lines keep the parser's line numbers those of the file.
        data = load("\n" * opening[0].count("\n") + text[opening.end() : closing.start() + 1])
        document = Document(data, Body(body), text.count("\n", 0, closing.end()))
    except YamlFault as fault:
        verdict.add(fault.code, str(fault), line=fault.line)
        return None
    except TooDeep as error:
        verdict.add("MARKDOWN_UNSAFE_CONTENT", str(error))
        return None
    limit = MAX_BYTES.get(document.kind or "", LARGEST)
    return document if _fits(f"A {document.kind}", len(content), limit, verdict) else None


def _count_marks(body: str) -> int:
    """A run of blank lines counts once."""
    return sum(map(_BLANK_LINES.sub("\n", body).count, _MARKS))


def _fits(what: str, size: int, limit: int, verdict: Verdict) -> bool:
    if size > limit:
        verdict.add("YAML_LIMIT_EXCEEDED", f"{what} may have at most {limit:,} bytes.")
    return size <= limit
