"""CommonMark as a small tree."""

import itertools
import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import msgspec
import pyromark

MAX_DEPTH = 64
BREAKS = ("SoftBreak", "HardBreak")
_ENDING_IN_A_SPACE = frozenset(("Paragraph", "Item", *BREAKS))
_INLINE = ("Link", "Image", "Emphasis", "Strong")
_LABEL_END = re.compile(r"\]:(?<![\[\\]..)")


class TooDeep(Exception):
    def __str__(self) -> str:
        return f"The Markdown is nested more than {MAX_DEPTH} levels deep."


class Node(msgspec.Struct, gc=False):
    kind: str  # pulldown-cmark's name, with H1 to H6 for headings
    place: int  # the number of the parser's event
    text: str = ""
    detail: Any = None  # a link's address, title and type; an ordered list's first number
    children: list["Node"] = []

    @property
    def url(self) -> str:
        address = self.detail["dest_url"]
        return f"mailto:{address}" if self.detail["link_type"] == "Email" else address

    @property
    def is_reference(self) -> bool:
        return self.detail["link_type"] in ("Reference", "Collapsed", "Shortcut")

    def content(self) -> str:
        """The text that a reader sees, whatever its markup."""
        return " ".join(self.raw_content().split())

    def raw_content(self) -> str:
        inner = self.text or "".join([child.text or child.raw_content() for child in self.children])
        return f"{inner} " if self.kind in _ENDING_IN_A_SPACE else inner


def content_of(nodes: list[Node]) -> str:
    return " ".join("".join([node.text or node.raw_content() for node in nodes]).split())


class Markdown:
    """Raises TooDeep. `links` has every link and image, and `html` every piece of raw HTML.

    Those, and `plain`, the text that a reader sees, are all that a long document is mostly asked
    for. The tree and the line numbers cost more, and are worked out on first use.
    """

    def __init__(self, text: str) -> None:
        self._text = text
        self.links: list[Node] = []  # without their children
        self.html: list[Node] = []
        texts, depth = [], 0
        for place, event in self._events():
            if type(event) is str:
                texts.append(" ")
            elif "End" in event:
                depth -= 1
                if event["End"] not in _INLINE:
                    texts.append(" ")
            elif "Start" in event:
                depth += 1
                if depth > MAX_DEPTH:
                    raise TooDeep
                tag = event["Start"]
                if type(tag) is not str and ("Link" in tag or "Image" in tag):
                    self.links.append(_opened(tag, place))
                elif tag == "HtmlBlock":
                    self.html.append(_opened(tag, place))
            else:
                texts += event.values()
                if "InlineHtml" in event:
                    self.html.append(Node("InlineHtml", place))
        self.plain = "".join(texts)

    def _events(self) -> Iterator[tuple[int, Any]]:
        return enumerate(pyromark.events(self._text, merge_text=True))

    @cached_property
    def blocks(self) -> list[Node]:
        siblings: list[Node] = []
        above: list[list[Node]] = []
        for place, event in self._events():
            if type(event) is str:
                siblings.append(Node(event, place))
                continue
            name, value = event.popitem()
            if name == "End":
                siblings = above.pop()
            elif name == "Start":
                siblings.append(node := _opened(value, place))
                above.append(siblings)
                siblings = node.children
            else:
                siblings.append(Node(name, place, value))
        return siblings

    def opening(self, length: int) -> "Markdown":
        return self if len(self._text) <= length else Markdown(self._text[:length])

    def line(self, node: Node) -> int:
        return bisect_left(self._line_ends, self._starts[node.place]) + 1

    @cached_property
    def _starts(self) -> list[int]:
        events = pyromark.events_with_range(self._text, merge_text=True)
        return [span["start"] for _, span in events]

    @cached_property
    def _line_ends(self) -> list[int]:
        return _line_ends(self._text)

    def definitions(self) -> list[tuple[int, str]]:
        """The line and the address of each link definition."""
        # The parser keeps only a label's first definition, so make every label differ.
        numbers = itertools.count()
        text, labels = _LABEL_END.subn(lambda _: f" {next(numbers)}]:", self._text)
        if not labels:
            return []
        ends = _line_ends(text)
        return [
            (bisect_left(ends, found["span"]["start"]) + 1, found["dest"])
            for found in pyromark.reference_definitions(text).values()
        ]


def _opened(tag: Any, place: int) -> Node:
    kind, detail = (tag, None) if type(tag) is str else tag.popitem()
    return Node(detail["level"] if kind == "Heading" and detail else kind, place, "", detail)


def _line_ends(text: str) -> list[int]:
    return [match.start() for match in re.finditer(b"\n", text.encode())]


def decode(content: bytes) -> str:
    """The text with LF line ends. Raises UnicodeDecodeError."""
    return content.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")


def not_utf8(error: UnicodeDecodeError) -> str:
    line = error.object.count(b"\n", 0, error.start) + 1
    return f"Line {line} has the byte 0x{error.object[error.start]:02X}, which is not UTF-8."


def one_line(text: str) -> str:
    """Text with single spaces, and without the characters that hide or reorder other text."""
    if not text.isprintable():
        text = "".join(c for c in text if c.isprintable() or c.isspace() or c in "\u200c\u200d")
    return " ".join(text.split())
