"""Whether a draft document keeps to the safe subset: no HTML, unsafe address or instruction."""

import re
from collections.abc import Iterable, Iterator
from itertools import filterfalse, islice

import msgspec

from feeds.problems import quote
from feeds.skumd.addresses import shown, unsafe_among
from feeds.skumd.draft.body import Body
from feeds.skumd.draft.document import Document
from feeds.skumd.phrases import instruction_in
from feeds.skumd.report import MAX_FAULTS, Verdict

_EXECUTABLE = re.compile(r"<\s*(?:script|iframe|form|object|embed)\b|<\w[^<>]*\son\w+\s*=", re.I)
_AFTER_A_LABEL = re.compile(r"\]:[ \t\n]*([^ \t\n]*)")
_ESCAPED_BLANK = re.compile(r"\\[nrtf]")
_CONTACT = re.compile("mailto:|tel:", re.I)
_CODE = "MARKDOWN_UNSAFE_CONTENT"


def check_safety(document: Document, verdict: Verdict) -> None:
    body = document.body
    for line in body.html_lines:
        verdict.add(_CODE, "The body has raw HTML.", line=document.body_line + line)
    for place, url in _unsafe_addresses(body):
        message = f"{shown(url)} is not an HTTPS address without credentials."
        verdict.add(_CODE, message, line=place and document.body_line + place)
    verdict.heuristics.add("text that addresses a model or an agent")
    front_matter = _ESCAPED_BLANK.sub(" ", msgspec.json.encode(document.data).decode())
    # The body's source has what a reader does not see, such as the titles of links.
    for part, text in ("front matter", front_matter), ("body", f"{body.plain()} | {body.text}"):
        if words := instruction_in(text):
            message = f"The {part} seems to instruct a model: {quote(words)}."
            verdict.add(_CODE, message, heuristic=True)
    if _EXECUTABLE.search(front_matter):
        verdict.add(_CODE, "The front matter seems to hold executable HTML.", heuristic=True)


def _unsafe(addresses: Iterable[str]) -> set[str]:
    return set(islice(filterfalse(_CONTACT.match, unsafe_among(addresses)), MAX_FAULTS))


def _unsafe_addresses(body: Body) -> Iterator[tuple[int | None, str]]:
    """With their lines, which are slow to find and so are sought only once there may be a fault."""
    if unsafe := _unsafe(body.addresses()):
        yield from body.lines_of_links(unsafe)
    written = _AFTER_A_LABEL.findall(body.text)
    # An entity may stand for any character, and what follows a label may be another label.
    if any(map("".join(written).__contains__, ";]")) or _unsafe(written):
        definitions = body.definitions()
        unsafe = _unsafe(url for _, url in definitions)
        yield from islice((one for one in definitions if one[1] in unsafe), MAX_FAULTS)
