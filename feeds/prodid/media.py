"""Which pictures and documents may be stored, going by their licence, size and first bytes."""

import re

from feeds.limits import MB
from feeds.problems import quote

# Those that let anyone pass the file on unchanged.
LICENCES = (
    *("CC0-1.0", "CC-BY-4.0", "CC-BY-SA-4.0", "CC-BY-ND-4.0"),
    *("CC-BY-3.0", "CC-BY-SA-3.0", "CC-BY-ND-3.0"),
)
IMAGE, DOCUMENT = "image", "document"
MAX_BYTES = {IMAGE: 20 * MB, DOCUMENT: 50 * MB}
MAX_ENTRIES = 20
FETCH_SECONDS = 60

_SIGNATURES = {
    "image/jpeg": rb"\xff\xd8\xff",
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF.{4}WEBP",
    "image/avif": rb".{4}ftyp(?:.{4}){0,8}avi[fs]",
    "application/pdf": rb"%PDF-",
}


def objection_to(entry: dict[str, str], position: int) -> str | None:
    """Why an entry is not even fetched. Positions start at 0."""
    if position >= MAX_ENTRIES:
        return f"A record may have {MAX_ENTRIES} media entries."
    if entry["license"] not in LICENCES:
        return f"The licence {quote(entry['license'])} is none of {', '.join(LICENCES)}."
    return None


def sniff(content: bytes) -> str | None:
    """The media type, if it is one that is stored and the file is within that kind's limit."""
    for media_type, signature in _SIGNATURES.items():
        if re.match(signature, content, re.DOTALL):
            return media_type if len(content) <= MAX_BYTES[kind_of(media_type)] else None
    return None


def kind_of(media_type: str) -> str:
    return IMAGE if media_type.startswith("image/") else DOCUMENT
