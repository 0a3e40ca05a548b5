"""The title, the summary and the metadata lines that stand before the first H2."""

from itertools import groupby

from feeds.skumd.markdown import BREAKS, Node
from feeds.skumd.v1.model import VERSION_URL, Link
from feeds.skumd.v1.shapes import MISSING, Reading, is_date, plain_link, plain_text

CATALOG_LABELS = ("SKU.md", "Website")
PRODUCT_LABELS = ("SKU.md", "Catalog", "Product", "Updated")
_NO_LINK = Link("", "")


class Preamble:
    def __init__(self, blocks: list[Node], reading: Reading) -> None:
        self._blocks = blocks
        self._reading = reading
        self.lines: dict[str, list[list[Node]]] = {}  # by label, in order of first appearance
        for paragraph in (block for block in blocks if block.kind == "Paragraph"):
            for is_break, run in groupby(paragraph.children, lambda node: node.kind in BREAKS):
                line = list(run)
                label, colon, _ = line[0].content().partition(":")
                if not is_break and colon and label in (*CATALOG_LABELS, *PRODUCT_LABELS):
                    self.lines.setdefault(label, []).append(line)

    def title(self) -> str:
        titles = [block for block in self._reading.markdown.blocks if block.kind == "H1"]
        return self._only("H1", "title (# …)", len(titles))

    def summary(self) -> str:
        quotes = sum(block.kind == "BlockQuote" for block in self._blocks)
        return self._only("BlockQuote", "summary (> …)", quotes)

    def _only(self, kind: str, name: str, count: int) -> str:
        text = next((block.content() for block in self._blocks if block.kind == kind), "")
        if count != 1 or not text:
            message = f"There must be exactly one non-empty {name}, before the first section."
            self._reading.fault(MISSING, message)
        return text

    def check_labels(self, labels: tuple[str, ...]) -> None:
        fault = self._reading.fault
        for label in labels:
            if label not in self.lines:
                fault(MISSING, f'There is no "{label}:" line between the summary and the first H2.')
        for label, lines in self.lines.items():
            if label not in labels:
                fault(MISSING, f'"{label}:" belongs in the other kind of document.', lines[0][0])
            elif len(lines) > 1:
                fault(MISSING, f'The "{label}:" line is a duplicate.', lines[1][0])
        given = [label for label in self.lines if label in labels]
        if given != sorted(given, key=labels.index):
            fault(MISSING, f"The metadata lines must be in the order {', '.join(labels)}.")
        for line in self.lines.get("SKU.md", []):
            if _labelled_link("SKU.md", line) != Link("1.0.0", VERSION_URL):
                fault("unsupported_version", "This is not the version line of 1.0.0.", line[0])

    def link(self, label: str) -> tuple[Link, Node | None]:
        if label not in self.lines:
            return _NO_LINK, None
        line = self.lines[label][0]
        if link := _labelled_link(label, line):
            return link, line[0]
        message = f'"{label}: " must be followed by one plain inline link and nothing else.'
        self._reading.fault(MISSING, message, line[0])
        return _NO_LINK, None

    def updated(self) -> str:
        if "Updated" not in self.lines:
            return ""
        line = self.lines["Updated"][0]
        text = (plain_text(line) or "").removeprefix("Updated: ")
        if is_date(text):
            return text
        self._reading.fault(MISSING, "Updated must be a real date, written YYYY-MM-DD.", line[0])
        return ""


def _labelled_link(label: str, line: list[Node]) -> Link | None:
    if len(line) == 2 and line[0].kind == "Text" and line[0].text == f"{label}: ":
        return plain_link(line[1])
    return None
