"""The `_prodid` TXT record, by which a domain names the host of its document."""

import re
from collections.abc import Iterable

from feeds.prodid.hostnames import hostname

MAX_BYTES = 512
_OURS = re.compile(rb"[ \t]*v[ \t]*=[ \t]*(?i:prodid0)[ \t]*(?:;|\Z)")
_TAG = re.compile(rb"[ \t]*([a-z][a-z0-9_-]*)[ \t]*=([\t -~]*)")


class MalformedRecord(Exception):
    pass


def record_for(host: str) -> str:
    return f"v=prodid0; host={host}"


def delegated_host(records: Iterable[Iterable[bytes]]) -> str | None:
    """`records` are all those at the name, each as its strings. None if none of them is ours."""
    ours = [text for text in map(b"".join, records) if _OURS.match(text)]
    if len(ours) > 1:
        raise MalformedRecord("There is more than one v=prodid0 record. Keep one.")
    return _host_in(ours[0]) if ours else None


def _host_in(text: bytes) -> str:
    if len(text) > MAX_BYTES:
        raise MalformedRecord(f"The TXT record is over {MAX_BYTES} bytes.")
    tags: dict[str, str] = {}
    for part in text.rstrip(b" \t").removesuffix(b";").split(b";"):
        tag = _TAG.fullmatch(part)
        if not tag:
            raise MalformedRecord("The TXT record must be name=value tags, with lower-case names.")
        name = tag[1].decode()
        if name in tags:
            raise MalformedRecord(f"The TXT record repeats the tag {name}.")
        tags[name] = tag[2].decode().strip()
    if host := hostname(tags.get("host", "")):
        return host
    raise MalformedRecord("The TXT record needs a host: a name with no scheme, port or path.")
