"""The discovery document, which says who publishes and where the feeds are."""

import codecs
from collections.abc import Collection
from datetime import UTC, datetime

import msgspec

from feeds.http.addresses import parse_address
from feeds.limits import MB
from feeds.problems import FeedError
from feeds.prodid.hostnames import hostname
from feeds.prodid.validation import Invalid, Schema

DOCUMENT_PATH = "/.well-known/prodid.json"
MAX_DOCUMENT_BYTES = MB
VERSION_0_ENDS = datetime(2027, 1, 26, tzinfo=UTC)
_SCHEMA = Schema("document")


class Publisher(msgspec.Struct, omit_defaults=True):
    name: str
    contact: str | None = None


class Document(msgspec.Struct, omit_defaults=True, tag_field="$type", tag="org.prodid.feed"):
    version: int
    publisher: Publisher
    license: str
    feeds: list[str]
    domain: str | None = None


def read_document(content: bytes, now: datetime, hosts: Collection[str] = ()) -> Document:
    """`hosts` are those that served it. Where they are unknown, its feeds must share one."""
    if len(content) > MAX_DOCUMENT_BYTES:
        raise Invalid("The document is over the limit of 1 MiB.")
    value = _SCHEMA.read(content.removeprefix(codecs.BOM_UTF8))
    document = msgspec.convert(value, Document, strict=False)
    if document.version == 0 and now >= VERSION_0_ENDS:
        raise Invalid(f"version: 0 is refused since {VERSION_0_ENDS:%Y-%m-%d}. Write 1.")
    if document.domain is not None and hostname(document.domain) != document.domain:
        raise Invalid("domain: Write a lower-case name with no scheme, port or path.")
    for url in document.feeds:
        host = host_of(url)
        hosts = hosts or [host or ""]
        if host not in hosts:
            raise Invalid(f"feeds: {url[:200]} is not on the document's host and the default port.")
    return document


def host_of(url: str) -> str | None:
    """None unless the address is HTTPS on the default port of a named host."""
    try:
        address = parse_address(url)
    except FeedError:
        return None
    return hostname(address.host) if (address.scheme, address.port) == ("https", 443) else None
