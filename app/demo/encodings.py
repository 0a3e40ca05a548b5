"""Writes a feed as JSON or XML, in pieces, so that its items can be a stream."""

import json
from collections.abc import Iterable, Iterator
from typing import Any
from xml.sax.saxutils import escape

from feeds.options import DEFAULT_NAMESPACE

Document = dict[str, Any]


def encode_feed(encoding: str, envelope: Document, items: Iterable[Document]) -> Iterator[str]:
    fields = {"version": "1.0"} | envelope
    if encoding == "json":
        yield json.dumps(fields)[:-1] + ', "items": [\n'
        for number, item in enumerate(items):
            yield (",\n" if number else "") + json.dumps(item, ensure_ascii=False)
        yield "\n]}\n"
        return
    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield f'<feed version="{fields.pop("version")}" xmlns="{DEFAULT_NAMESPACE}">\n'
    yield from (element(*field) for field in fields.items())
    yield "\n<items>\n"
    yield from (element("item", item) + "\n" for item in items)
    yield "</items>\n</feed>\n"


def element(name: str, value: Any, prefix: str = "") -> str:
    if value is None:
        return ""
    if isinstance(value, dict):
        content = "".join(element(key, part, prefix) for key, part in value.items())
    elif isinstance(value, list):
        content = "".join(element(name.removesuffix("s"), part, prefix) for part in value)
    else:
        content = escape(value) if isinstance(value, str) else json.dumps(value)
    return f"<{prefix}{name}>{content}</{prefix}{name}>"
