"""What a product's attribute records prove, in units that can be compared."""

from collections import defaultdict
from fractions import Fraction
from typing import NamedTuple

from feeds.skumd.v1.model import Attribute, ProductData

# unit: (dimension, its size in the dimension's base unit), exactly
_UNITS = {
    "mg": ("mass", "0.001"),
    "g": ("mass", "1"),
    "kg": ("mass", "1000"),
    "oz": ("mass", "28.349523125"),
    "lb": ("mass", "453.59237"),
    "mm": ("length", "1"),
    "cm": ("length", "10"),
    "m": ("length", "1000"),
    "in": ("length", "25.4"),
    "ft": ("length", "304.8"),
    "ml": ("volume", "1"),
    "l": ("volume", "1000"),
}
CONFLICTING, UNREVIEWED = "conflicting", "unreviewed"


class Slot(NamedTuple):
    """What an attribute is about. Records of one slot must agree."""

    scope: str
    key: str
    conditions: str | None


class Finding(NamedTuple):
    records: list[Attribute]
    proof: Attribute | None  # a known and reviewed record that no other contradicts
    doubt: str | None  # why there is none


def measure(number: str, unit: str | None) -> tuple[str, Fraction]:
    """The dimension and the exact amount. Any other unit is a dimension of its own."""
    dimension, size = _UNITS.get(unit or "", (f"unit {unit or ''}", "1"))
    return dimension, Fraction(number) * Fraction(size)


def findings(data: ProductData) -> dict[Slot, Finding]:
    supported = {evidence.id for evidence in data.evidence if evidence.review == "supported"}
    slots = defaultdict(list)
    for attribute in data.attributes:
        slots[Slot(attribute.scope, attribute.key, attribute.conditions)].append(attribute)
    return {slot: _finding(records, supported) for slot, records in slots.items()}


def _finding(records: list[Attribute], supported: set[str]) -> Finding:
    stated = [record for record in records if record.state != "unknown"]
    if len(set(map(_meaning, stated))) > 1:
        return Finding(records, None, CONFLICTING)
    if not stated or stated[0].state != "known":
        return Finding(records, None, (stated or records)[0].state)
    proof = next((record for record in stated if supported.issuperset(record.evidence)), None)
    return Finding(records, proof, None if proof else UNREVIEWED)


def _meaning(record: Attribute) -> object:
    if record.value is not None and record.type == "number":
        return measure(record.value, record.unit)
    return record.value and (record.type, record.value)
