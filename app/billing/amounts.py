"""Amounts of money as billing keeps, rounds and reads them."""

import re
from decimal import ROUND_HALF_UP, Decimal

from app.errors import Refusal
from feeds.money import to_decimal, to_text, to_units

CURRENCY = "EUR"
_CENT = Decimal("0.01")
_TYPED = re.compile(r"[0-9]{1,9}(?:[.,]([0-9]+))?")


def to_cents(units: int) -> int:
    """Round to a whole cent, halves away from zero. The result is still in units."""
    return to_units(to_decimal(units).quantize(_CENT, ROUND_HALF_UP))


def in_words(units: int) -> str:
    return f"{CURRENCY} {to_text(units)}"


def read_typed(text: str, what: str, places: int) -> int:
    """An amount that a person typed. One with more places is refused, never rounded."""
    typed = _TYPED.fullmatch(text.strip())
    if not typed or len(typed[1] or "") > places:
        raise Refusal(
            f"{what} must be an amount in {CURRENCY} such as 25 or 0.15, with at most {places} "
            "decimal places and no thousands separator."
        )
    return to_units(Decimal(typed[0].replace(",", ".")))
