"""Approximate checks of the words in free text. They miss things, and mostly know only English."""

import re
from collections.abc import Callable, Iterable, Iterator

from feeds.codes import currencies

_KEY_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_TRANSACTION_WORDS = frozenset(
    """budget inventory stock instock availability shipping delivery tax taxes vat payment payments
    cost discount promotion promo coupon checkout cart currency msrp""".split()  # noqa: SIM905
)
_QUALIFIERS = frozenset(
    """current live sale sales total final unit max min free estimated estimate in on is fee fees
    time days date eta rate amount method methods options status level count quantity code percent
    included terms available url""".split()  # noqa: SIM905
)
_TOKEN = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+|%")
_NEGATIONS = frozenset(("not", "no", "never", "non"))
_UNITS = frozenset(
    """mg g kg oz lb lbs grams kilograms mm cm m km in inches ft ml l litres liters w kw kwh wh v a
    mah hz gb tb mb h hours minutes days months years year % gsm c f db""".split()  # noqa: SIM905
)
_COMMON_WORDS = {
    "en": "the and with for is of this are from it to that has not",
    "de": "der die das und mit für ist aus ein eine nicht von auf den",
    "fr": "le les et avec pour est une des du ce dans sur pas au",
    "es": "el los las y con para es una del por que este su como",
    "it": "il gli e con per è una della che di non questo sono nel",
    "nl": "het een en met voor is van niet op dit zijn uit dat te",
    "et": "ja on ning see ei või mis kui ka oma jaoks koos seda kõik",
    "ru": "и в на с для не из это по от что как или при",
}
_LANGUAGE_SAMPLE = 20_000  # characters
_NOT_IN_LATIN_SCRIPT = frozenset("zh ja ko ru uk bg el ar he th hi fa".split())  # noqa: SIM905


def is_transaction_key(key: str) -> bool:
    """`shipping_cost` is one; `shipping_weight` and `power_delivery` describe the product."""
    words = {word.lower() for word in _KEY_WORDS.findall(key)}
    if words & {"price", "prices", "pricing"}:
        return True
    rest = words - _TRANSACTION_WORDS - _QUALIFIERS
    return bool(words & _TRANSACTION_WORDS) and all(w.upper() in currencies() for w in rest)


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(text.lower().replace("n't", " not").replace("cannot", "can not"))


def vocabulary(texts: Iterable[str]) -> set[str]:
    return set(tokens(" ".join(set(" ".join(texts).split()))))


def measurements(words: list[str]) -> list[int]:
    """The places of the numbers that have a unit."""
    if _UNITS.isdisjoint(words):
        return []
    return [i for i in range(len(words) - 1) if words[i + 1] in _UNITS and words[i][0].isdigit()]


def contradictions(statements: Iterable[str]) -> Iterator[tuple[int, int]]:
    """Pairs that say the same words but for a negation, or but for their one measurement."""
    earlier: dict[tuple[str, ...], list[tuple[int, bool, str]]] = {}
    for position, statement in enumerate(statements):
        words = tokens(statement)
        negated, amount = not _NEGATIONS.isdisjoint(words), ""
        if negated:
            words = [word for word in words if word not in _NEGATIONS]
        if len(places := measurements(words)) == 1:
            amount, words[places[0]] = words[places[0]], "#"
        alike = earlier.setdefault(tuple(words), [])
        for other, other_negated, other_amount in alike:
            if negated != other_negated if amount == other_amount else not negated | other_negated:
                yield other, position
        if len(alike) < 8:  # keeps a document of one repeated sentence from taking quadratic time
            alike.append((position, negated, amount))


def conflict_filter(statements: Iterable[str]) -> Callable[[list[str]], bool]:
    """A quick test of a text's tokens, which all that contradict one of the statements pass."""
    known = vocabulary(statements) | _NEGATIONS
    return lambda words: known.issuperset([word for word in words if word.isalpha()])


def other_language(text: str, declared: str) -> str | None:
    """The language that the text is plainly in, when that is not the declared one."""
    words = vocabulary([text[:_LANGUAGE_SAMPLE]])
    hits = {code: len(words.intersection(common.split())) for code, common in _COMMON_WORDS.items()}
    best = max(hits, key=hits.__getitem__)
    if best == declared or hits[best] < 5:
        return None
    if declared in hits:
        return best if hits[declared] * 3 <= hits[best] else None
    return best if declared in _NOT_IN_LATIN_SCRIPT and text.isascii() else None
