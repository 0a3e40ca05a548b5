"""Money is an integer count of ten-thousandths of a currency's main unit."""

from decimal import ROUND_HALF_UP, Decimal

PLACES = 4
UNIT = 10**PLACES


def to_units(amount: Decimal) -> int:
    return int(amount.scaleb(PLACES).to_integral_value(ROUND_HALF_UP))


def to_decimal(units: int) -> Decimal:
    return Decimal(units).scaleb(-PLACES)


def to_text(units: int) -> str:
    """A plain decimal with two places, or more where they carry value: 19.90, 0.125."""
    whole, fraction = divmod(abs(units), UNIT)
    places = f"{fraction:0{PLACES}d}".rstrip("0").ljust(2, "0")
    return f"{'-' if units < 0 else ''}{whole}.{places}"
