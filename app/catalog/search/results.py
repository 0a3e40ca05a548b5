"""What can be asked of the index, and what comes back. Amounts are in `feeds.money` units."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any, NamedTuple

PAGE_SIZE = 24
LARGEST_PAGE_SIZE = 100
DEEPEST_HIT = 10_000

BRAND, CONDITION, SHOP, PRICE = "brand", "condition", "shop", "price"
# A number or date attribute sorts too: "year" for rising, "-year" for falling.
SORTS = ("relevance", "popular", "price", "-price", "newest", "drop")

Bound = int | float | date | None


class Market(NamedTuple):
    country: str
    currency: str

    @property
    def code(self) -> str:
        return f"{self.country}-{self.currency}"


@dataclass(frozen=True)
class Search:
    """A shopper's text, category and filters. An attribute's filter bears the attribute's name."""

    market: Market
    text: str = ""
    category: str | None = None
    choices: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # any of the values
    ranges: Mapping[str, tuple[Bound, Bound]] = field(default_factory=dict)  # both ends included
    in_stock: bool = False
    drops_only: bool = False
    sort: str = "relevance"  # without text, the same as "popular"
    page: int = 1
    page_size: int = PAGE_SIZE


@dataclass(frozen=True)
class Drop:
    """The cheapest offer's fall below its own lowest price of the 30 days before."""

    price: int
    reference_price: int
    percent: int
    second_hand: bool
    since: datetime


@dataclass(frozen=True)
class Hit:
    listing_id: int
    path: str
    vertical: str
    title: str
    brand: str | None
    image: str | None
    category_id: str | None
    attributes: dict[str, Any]
    currency: str
    lowest_from: int  # one of the next two
    new_from: int | None
    second_hand_from: int | None
    offer_count: int
    shop_count: int
    in_stock: bool
    drop: Drop | None


@dataclass(frozen=True)
class Choice:
    value: str
    label: str  # a shop's name or the commonest spelling; codes are for the page to translate
    count: int
    selected: bool = False


@dataclass(frozen=True)
class ChoiceFacet:
    name: str
    choices: list[Choice]


@dataclass(frozen=True)
class RangeFacet:
    """The least and greatest value on offer, were this filter not set."""

    name: str
    lowest: Bound
    highest: Bound


@dataclass(frozen=True)
class Results:
    hits: list[Hit]
    total: int
    page: int
    pages: int
    vertical: str | None  # whose attributes the facets are, if the results have just one
    facets: list[ChoiceFacet | RangeFacet]
    categories: dict[str, int]  # the next level down, largest first
    corrected: str | None = None  # the text as it was understood, if a word was respelled
    partial: bool = False  # nothing had every word, so these are the nearest


@dataclass(frozen=True)
class Suggestions:
    phrases: list[str]
    categories: list[str]
    hits: list[Hit]
