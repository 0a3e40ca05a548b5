"""The exact forms of text, links and lists that normative content may have."""

import re
from dataclasses import dataclass
from datetime import date

from feeds.skumd.addresses import is_safe, origin_of, shown
from feeds.skumd.markdown import Markdown, Node
from feeds.skumd.report import Verdict
from feeds.skumd.v1.model import Link, LinkItem, SourcedItem

MISSING = "missing_required_content"
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")


@dataclass
class Reading:
    """One document being read."""

    markdown: Markdown
    verdict: Verdict
    allow_http: bool
    origin: str | None  # None until the document says where it lives, if the caller did not

    def fault(self, code: str, message: str, node: Node | None = None) -> None:
        self.verdict.add(code, message, line=self.markdown.line(node) if node else None)

    def check_url(self, url: str, node: Node, same_origin: bool = False) -> None:
        if not is_safe(url, self.allow_http):
            message = f"{shown(url)} is not an absolute HTTPS address without credentials."
            self.fault("invalid_url", message, node)
        elif same_origin and self.origin and origin_of(url) != self.origin:
            self.fault("invalid_url", f"{shown(url)} is not on {self.origin}.", node)


def is_date(text: str) -> bool:
    try:
        # Python has no year 0000, which has the same days as 2000.
        date.fromisoformat(re.sub("^0000", "2000", text))
    except ValueError:
        return False
    return bool(_DATE.fullmatch(text))


def plain_text(nodes: list[Node]) -> str | None:
    if any(node.kind not in ("Text", "SoftBreak") for node in nodes):
        return None
    return "".join([node.text or " " for node in nodes])


def plain_link(node: Node) -> Link | None:
    """An untitled inline link whose label is plain text."""
    if node.kind != "Link" or node.detail["link_type"] != "Inline" or node.detail["title"]:
        return None
    label = plain_text(node.children)
    return Link(label, node.url) if label and label.strip() else None


def list_items(blocks: list[Node], heading: Node, reading: Reading) -> list[Node]:
    """The items of the one bulleted list that must be all there is under the heading."""
    if len(blocks) == 1 and blocks[0].kind == "List" and blocks[0].detail is None:
        return blocks[0].children
    message = f"{heading.content()} must hold one bulleted list and nothing else."
    reading.fault(MISSING, message, heading)
    return []


def inlines(item: Node) -> list[Node]:
    """An item's content. The items of a tight list have no paragraph around theirs."""
    children = item.children
    return (
        children[0].children if len(children) == 1 and children[0].kind == "Paragraph" else children
    )


def _text_then_links(item: Node) -> LinkItem | None:
    nodes = inlines(item)
    first = next((i for i, node in enumerate(nodes) if node.kind == "Link"), None)
    if first is None or (text := plain_text(nodes[:first])) is None:
        return None
    links = []
    for node in nodes[first:]:
        if link := plain_link(node):
            links.append(link)
        elif node.kind not in ("Text", "SoftBreak") or node.text.strip():
            return None
    return LinkItem(" ".join(text.split()), tuple(links))


def link_items(items: list[Node], same_origin: bool, reading: Reading) -> list[LinkItem]:
    read = []
    for item in items:
        if shaped := _text_then_links(item):
            read.append(shaped)
            for link in shaped.links:
                reading.check_url(link.url, item, same_origin)
        else:
            message = "An item must be optional plain text and then only plain inline links."
            reading.fault(MISSING, message, item)
    return read


def sourced_items(items: list[Node], reading: Reading) -> list[SourcedItem]:
    read = []
    for item in items:
        shaped = _text_then_links(item)
        if not shaped or any(link.label != "Source" for link in shaped.links):
            message = "An item must be plain text and then only [Source](…) links."
            reading.fault("missing_source", message, item)
        elif not shaped.text:
            reading.fault(MISSING, "The item has a source but no text.", item)
        else:
            read.append(SourcedItem(shaped.text, tuple([link.url for link in shaped.links])))
            for link in shaped.links:
                reading.check_url(link.url, item)
    return read


def split_at(kind: str, blocks: list[Node]) -> tuple[list[Node], list[tuple[Node, list[Node]]]]:
    """What stands before the first heading of this kind, and each heading with what follows it."""
    before: list[Node] = []
    parts: list[tuple[Node, list[Node]]] = []
    for block in blocks:
        if block.kind == kind:
            parts.append((block, []))
        else:
            (parts[-1][1] if parts else before).append(block)
    return before, parts
