"""The words by which a listing is found, and its standing among listings that match alike."""

from collections.abc import Iterable
from math import log2
from typing import Any

from feeds.identifiers import normalise_mpn
from matching.terms import index_terms

EVERY_LISTING = "*"  # no text gives this term
FOR_WORDS = frozenset({"for", "fits", "compatible", "para", "fur", "fuer", "pour", "per", "dla"})
LINKING_WORDS = FOR_WORDS | {
    *("the", "and", "with", "of", "in", "ja", "koos", "jaoks", "de", "del", "con", "en", "el"),
    *("la", "los", "las", "und", "mit", "et", "avec", "le", "les"),
}
_MOST_TEXTS = 40


def words_of(
    title: str, brand: str | None, offers: Iterable[Any], attributes: dict[str, Any] | None
) -> dict[str, None]:
    """Each term once, in a fixed order."""
    texts = {title: None}
    for offer in offers:
        if len(texts) < _MOST_TEXTS:
            texts[offer.title] = None
            if offer.model:
                texts[offer.model] = None
        if offer.mpn:
            texts[offer.mpn] = texts[normalise_mpn(offer.mpn) or ""] = None
    if brand and brand not in title:
        texts[brand] = None
    if attributes:
        texts |= {value[:200]: None for value in attributes.values() if isinstance(value, str)}
    terms = [EVERY_LISTING]
    for text in texts:
        terms += index_terms(text)
    return dict.fromkeys(terms)


def standing(title: str, shops: int, in_stock: int) -> float:
    return log2(shops) / 10
