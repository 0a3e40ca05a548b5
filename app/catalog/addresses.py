"""A listing's public id and URL."""

import re
import unicodedata

_SLUG_LENGTH = 70
_NOT_A_WORD = re.compile("[^a-z0-9]+")
# Letters that Unicode does not decompose.
_SPELLED_OUT = str.maketrans({"ß": "ss", "ł": "l", "ø": "o", "æ": "ae", "đ": "d", "ı": "i"})


def slug_of(title: str) -> str:
    text = title.lower().replace("+", " plus ")
    if not text.isascii():
        letters = unicodedata.normalize("NFKD", text.translate(_SPELLED_OUT))
        text = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return _NOT_A_WORD.sub("-", text)[:_SLUG_LENGTH].strip("-") or "listing"


def public_id(listing_id: int) -> str:
    return str(listing_id)


def listing_path(listing_id: int, slug: str) -> str:
    return f"/p/{public_id(listing_id)}/{slug}"
