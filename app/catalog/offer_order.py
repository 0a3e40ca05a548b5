"""The order of a listing's offers. Nothing that a merchant pays is an input."""

from collections.abc import Iterable
from typing import Protocol, TypeVar

SOLD_OUT = ("out_of_stock", "discontinued")
_STOCK_RANK = {"in_stock": 0, **dict.fromkeys(SOLD_OUT, 2)}  # the others come between


class Priced(Protocol):
    @property
    def id(self) -> int: ...
    @property
    def price(self) -> int: ...
    @property
    def delivery_cost(self) -> int | None: ...
    @property
    def availability(self) -> str: ...
    @property
    def condition(self) -> str: ...


P = TypeVar("P", bound=Priced)


def in_order(offers: Iterable[P]) -> list[P]:
    """Offers of one market: in stock first, then by price with delivery, then the older offer.

    An unknown delivery cost sorts after the known totals of the same condition.
    """
    offers = list(offers)
    dearest: dict[tuple[int, str], int] = {}
    for offer in offers:
        if offer.delivery_cost is not None:
            peers = _STOCK_RANK.get(offer.availability, 1), offer.condition
            dearest[peers] = max(dearest.get(peers, 0), offer.price + offer.delivery_cost)

    def place(offer: P) -> tuple[int, int, int, int]:
        stock = _STOCK_RANK.get(offer.availability, 1)
        if offer.delivery_cost is not None:
            return stock, offer.price + offer.delivery_cost, 0, offer.id
        floor = dearest.get((stock, offer.condition), 0)
        return stock, max(offer.price, floor), offer.price, offer.id

    return sorted(offers, key=place)


def from_price(offers: Iterable[Priced]) -> int | None:
    """The lowest price, delivery aside. A sold-out offer counts only if all are."""
    return min(
        ((offer.availability in SOLD_OUT, offer.price) for offer in offers), default=(0, None)
    )[1]
