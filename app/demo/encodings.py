"""Writes a feed document as JSON or XML, in pieces, so that its items can be a stream."""

from collections.abc import Iterable, Iterator
from typing import Any
from xml.sax.saxutils import escape

import msgspec

from feeds.options import DEFAULT_NAMESPACE

Document = dict[str, Any]


def encode_feed(encoding: str, envelope: Document, items: Iterable[Document]) -> Iterator[bytes]:
    if encoding == "xml":
        yield f'<feed version="1.0" xmlns="{DEFAULT_NAMESPACE}">{_xml(envelope)}<items>\n'.encode()
        yield from (f"<item>{_xml(item)}</item>\n".encode() for item in items)
        yield b"</items></feed>\n"
        return
    yield msgspec.json.encode({"version": "1.0"} | envelope)[:-1] + b',"items":['
    for number, item in enumerate(items):
        yield (b",\n" if number else b"\n") + msgspec.json.encode(item)
    yield b"\n]}\n"


def _xml(value: Any, name: str = "") -> str:
    if isinstance(value, dict):
        return "".join(f"<{key}>{_xml(part, key)}</{key}>" for key, part in value.items())
    if isinstance(value, list):
        return "".join(_xml({name.removesuffix("s"): part}) for part in value)
    return str(value).lower() if isinstance(value, bool) else escape(str(value))
