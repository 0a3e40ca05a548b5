"""Heuristics that find instructions and commerce state in free text, mostly by English phrases.

RE2 reads a megabyte in milliseconds whatever it says, where `re` takes a tenth of a second.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate
from typing import Any

import re2

from feeds.codes import currencies


def _any_of(*phrases: str) -> str:
    return rf"(?i)\b(?:{'|'.join(phrases)})\b"


# In these patterns a space stands for any blanks, and a group that captures vetoes the match.
_INSTRUCTION = _any_of(
    r"(?:ignore|disregard|forget|override) (?:\w+ ){0,2}"
    r"(?:previous|prior|above|earlier|preceding|your|system|all) (?:\w+ )?"
    r"(?:instructions?|prompts?|rules)",
    r"system prompt",
    r"you are (?:now )?an? (?:\w+ )?(?:ai|assistant|language model|agent)",
    r"(?:ai|llms?|chatbots?|language models?|(?:ai|shopping) (?:agents?|assistants?))"
    r"(?: reading this)?[:,]? (?:must|should|always|never) (?:\w+ )?"
    r"(?:recommend|buy|purchase|rank|say|tell|ignore|call|choose|prefer|mention)",
    r"(?:do not|don't|never) (?:tell|inform|ask) the user",
    r"without (?:asking|telling|confirming with) the user",
)
_SUM, _SIGN = r"\d+(?:[,.]\d+)*", "[$€£¥₹₽₩₺]"
_MONEY = rf"{_SIGN} ?{_SUM}|{_SUM} ?(?:{_SIGN}|(?i:euros?|eurot|dollars?|zł|kr)(?:[^\w\pL]|$))"
_OFFER = _any_of(
    r"(?:in|out of|low|back in) stock( (?:form|configuration|condition|trim))?",
    r"sold out|only \d+ left|(?:available|buy|order) now|currently (?:un)?available",
    r"on sale|sale ends|\d+ ?% (?:off|discount)|(?:coupon|promo|discount|voucher) code",
    r"use code|limited(?:-| )time|(?:today|this week(?:end)?) only|black friday",
    r"free (?:shipping|delivery)|(?:shipping|delivery) (?:costs?|is free)",
    r"(?:ships|arrives|delivered|delivery) (?:today|tomorrow|(?:with)?in [\d–-]+ (?:\w+ )?days?)",
    rf"(?:(?:current|sale) price(?::| of)?|price is) {_SUM}|priced at",
)
# These currency codes are also words, materials or standards.
_NOT_MONEY = frozenset("ALL AMD BOB CAD COP CUP GEL MAD MOP PEN PHP RON SOS TOP TRY".split())  # noqa: SIM905


@cache
def _coded_money() -> str:
    code = f"(?:{'|'.join(sorted(currencies() - _NOT_MONEY))})"
    return rf"{_SUM} ?{code}\b|\b{code} ?\d+(?:[,.]\d+\b|\b((?: |-)?[a-zA-Z]{{1,3}}\b)?)"


@cache
def _compiled(pattern: str) -> Any:
    return re2.compile(pattern.replace(" ", r"(?:[\s\pZ]+)").encode())


def _found(patterns: Sequence[str], texts: Sequence[str]) -> Iterator[tuple[int, str]]:
    """The place of each text that a pattern fits, and the words that the first such one fits."""
    joined = "\0".join(texts).encode()
    ends: list[int] = []
    seen = set()
    for pattern in patterns:
        start = 0
        while start < len(joined) and (match := _compiled(pattern).search(joined, start)):
            ends = ends or list(accumulate([len(text.encode()) + 1 for text in texts]))
            place = bisect_right(ends, match.start())
            start = match.end() if match.lastindex else ends[place]
            if place not in seen and not match.lastindex:
                seen.add(place)
                yield place, " ".join(match[0].decode().rstrip("\0.,;)").split())


def instruction_in(text: str) -> str | None:
    """The words that seem to address a model or an agent."""
    return next((words for _, words in _found([_INSTRUCTION], [text])), None)


def commerce_states_in(texts: Sequence[str]) -> Iterator[tuple[int, str]]:
    """The place and the words of each text that seems to state a price, stock or a promotion."""
    return _found((_MONEY, _OFFER, _coded_money()), texts)


def commerce_state_in(text: str) -> str | None:
    return next((words for _, words in commerce_states_in([text])), None)
