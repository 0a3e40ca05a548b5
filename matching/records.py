"""What the title matcher is given and what it answers."""

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple


class Record(NamedTuple):
    """One offer, as far as matching needs to know it."""

    title: str  # without condition markers
    merchant: Hashable
    group: int  # records that already share a listing have the same group
    is_new: bool = True  # two groups are joined only through a new record
    brand: str | None = None
    mpn: str | None = None
    gtin: str | None = None  # valid, and the same number in every shop
    price: float | None = None
    currency: str | None = None
    wear: str = ""  # empty for new goods, else the condition and grade


class Frequencies(NamedTuple):
    """How common terms are in a catalogue of which the records are a small part."""

    listings: int
    count: Callable[[Sequence[str]], Sequence[int]]  # how many listings hold each term


class Join(NamedTuple):
    """Two groups are one product. Joins chain: a group may appear in several."""

    group: int
    other: int
    score: float
    explanation: str


class Review(NamedTuple):
    """Two groups, each standing for all that it was joined with, may be one product."""

    group: int
    other: int
    score: float
    benefit: float  # the expected number of pairs of offers that a merge would bring together
    explanation: str


class Verdicts(NamedTuple):
    joins: list[Join]
    reviews: list[Review]  # the most useful first
