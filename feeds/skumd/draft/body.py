"""The Markdown body of a draft document, read from its rendering as HTML.

A body may have a megabyte. Rendering that and searching the result is several times quicker than
visiting the parser's events, so those are asked only where a fault stands.
"""

import re
from collections.abc import Collection, Iterator
from itertools import accumulate, islice
from typing import NamedTuple

import pyromark

from feeds.skumd.markdown import LINKS, MAX_DEPTH, RAW_HTML, Node, Source, TooDeep, opened
from feeds.skumd.report import MAX_FAULTS

_BLOCK_MARK, _LINK_MARK, _LINK_END_MARK = "\0", "\1", "\2"
_MARKED_LINK = re.compile("\1[^\2]*\2")
_MARK_ENTITY = re.compile("&#[xX]?0*[12];")
_PERCENT_ENTITY = re.compile("&(?:#0*37|#[xX]0*25|percnt);")
_MAY_OPEN_A_TAG = re.compile(r"<(?:[A-Za-z][A-Za-z0-9-]*+(?![^\s/>])|[/!?])")
_CAPITAL_TAG = re.compile('<(?:/?[A-Z]|[!?]|img src="[^"]*" alt="[^"]*&lt;)')
_SIMPLE_LINK = r"\]\((?=[^\s()[\]<`\\&\x01-\x1f]*\))"  # its address holds no markup
_IMAGE = re.compile('<img src="([^"]*)" alt="([^"]*)[^>]*>')
_LINK = re.compile('<a href="([^"]*)[^>]*>')
_BLOCK = re.compile(r"<(?:p|li|pre|h(\d))>")
_BLOCK_KINDS = ("Paragraph", "Item", "CodeBlock", "Heading")  # the same, as the parser names them
_TAG = re.compile("<[^>]*>")
_ENTITIES = {"&lt;": "<", "&gt;": ">", "&quot;": '"', "&#39;": "'", "&#x27;": "'", "&amp;": "&"}
_NOT_A_STEP = bytes(range(2, 255))


class Passages(NamedTuple):
    """One entry for each paragraph, list item, piece of code and heading."""

    texts: list[str]  # without the text of links, and empty for a heading
    headings: list[str]  # that of the section in which it stands


class Body(Source):
    """Raises TooDeep."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.html_lines: list[int] = []
        if _may_hold_html(self.text):
            self.html_lines = _html_lines(self._unlinked()) or _html_lines(self)
        rendered = _rendered(self.text.replace("<", "&lt;") if self.html_lines else self.text)
        if _depth(rendered) > MAX_DEPTH:
            raise TooDeep
        images = _IMAGE.split(rendered)
        self._addresses = images[1::3]
        del images[1::3]
        links = _LINK.split("".join(images))
        self._addresses += links[1::2]
        blocks = _BLOCK.split(_LINK_MARK.join(links[::2]).replace("</a>", _LINK_END_MARK))
        self._levels = blocks[1::2]
        # The commonest tags are quicker to replace than to match.
        marked = _BLOCK_MARK.join(blocks[::2]).replace("</p>", "").replace("</li>", "")
        self._marked = _unescaped(_TAG.sub("", marked), "%").replace("\n", " ")

    def addresses(self) -> list[str]:
        """That of every link and image, as it was written, but for control characters."""
        # Python's own escapes undo percent-encoding many times quicker than `unquote` does.
        escaped = _unescaped("\0".join(self._addresses), "%25").replace("%", r"\x")
        joined = escaped.encode().decode("unicode_escape").encode("latin-1").decode()
        return joined.split("\0") if self._addresses else []

    def lines_of_links(self, addresses: Collection[str]) -> list[tuple[int | None, str]]:
        """The first links to these. Each address is given, even if its line cannot be found."""
        source = self._unlinked(addresses)
        links = islice(
            (link for link in _nodes(source, LINKS) if link.url in addresses), MAX_FAULTS
        )
        found: list[tuple[int | None, str]] = [(source.line(link), link.url) for link in links]
        return found + [(None, url) for url in sorted({*addresses} - {url for _, url in found})]

    def plain(self) -> str:
        """The text that a reader sees."""
        text = self._marked.replace(_BLOCK_MARK, " ")
        return text.replace(_LINK_MARK, "").replace(_LINK_END_MARK, "")

    def passages(self) -> Passages:
        texts = _MARKED_LINK.sub("", self._marked).split(_BLOCK_MARK)[1:]
        headings, heading = [], ""
        for number, level in enumerate(self._levels):
            if level:
                heading = texts[number] if level == "2" else "" if level == "1" else heading
                texts[number] = ""
            headings.append(heading)
        return Passages(texts, headings)

    def lines_of_blocks(self, numbers: Collection[int]) -> dict[int, int]:
        if not numbers:
            return {}
        unlinked = self._unlinked()
        blocks = list(islice(_nodes(unlinked, _BLOCK_KINDS), max(numbers) + 1))
        return {number: unlinked.line(blocks[number]) for number in numbers}

    def _unlinked(self, sparing: Collection[str] = ()) -> Source:
        """The same lines and blocks, and no more raw HTML, in half as many events."""
        spared = rf"(?!(?:{'|'.join(map(re.escape, sparing))})\))"
        return Source(re.sub(_SIMPLE_LINK + spared, "]x(", self.text))


def _html_lines(source: Source) -> list[int]:
    return [source.line(node) for node in islice(_nodes(source, RAW_HTML), MAX_FAULTS)]


def _nodes(source: Source, kinds: Collection[str]) -> Iterator[Node]:
    for event, span in source.events():
        if "Start" in event:
            tag = event["Start"]
            if (tag if type(tag) is str else next(iter(tag))) in kinds:
                yield opened(tag, span)
        elif "InlineHtml" in event and "InlineHtml" in kinds:
            yield Node("InlineHtml", span["start"])


def _may_hold_html(text: str) -> bool:
    """Raw HTML is rendered as it is, or as a picture's text. The renderer writes no capitals."""
    if not _MAY_OPEN_A_TAG.search(text):
        return False
    capitals = text.encode().upper().decode()  # of ASCII only, or other labels would match
    return bool(_CAPITAL_TAG.search(pyromark.html(capitals)))


def _rendered(text: str) -> str:
    """Without our marks, and with each % doubled, so that a single one is the renderer's."""
    text = _PERCENT_ENTITY.sub("%", _MARK_ENTITY.sub("&#3;", text)).replace("%", "%%")
    return pyromark.html(text.replace(_LINK_MARK, "\3").replace(_LINK_END_MARK, "\3"))


def _depth(rendered: str) -> int:
    steps = rendered.encode().replace(b"</", b"\xff").replace(b"/>", b"\xff").replace(b"<", b"\1")
    return max(accumulate(memoryview(steps.translate(None, _NOT_A_STEP)).cast("b")), default=0)


def _unescaped(rendered: str, percent: str) -> str:
    for entity, character in _ENTITIES.items() if "&" in rendered else ():
        rendered = rendered.replace(entity, character)
    return rendered.replace("%%", percent) if "%" in rendered else rendered
