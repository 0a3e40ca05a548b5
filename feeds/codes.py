"""The ISO lists of currencies, countries and languages, as pycountry ships them."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

import msgspec


class _Entry(msgspec.Struct, gc=False):
    alpha_2: str = ""
    alpha_3: str = ""


def _entries(standard: str) -> list[_Entry]:
    # Importing pycountry and building its indexes would double the time of a small validation.
    package = find_spec("pycountry")
    assert package and package.origin
    content = (Path(package.origin).with_name("databases") / f"iso{standard}.json").read_bytes()
    return msgspec.json.decode(content, type=dict[str, list[_Entry]])[standard]


@cache
def currencies() -> frozenset[str]:
    return frozenset(entry.alpha_3 for entry in _entries("4217")) - {"XXX", "XTS"}  # none, testing


@cache
def countries() -> frozenset[str]:
    return frozenset(entry.alpha_2 for entry in _entries("3166-1"))


@cache
def languages() -> frozenset[str]:
    return frozenset(entry.alpha_2 for entry in _entries("639-3") if entry.alpha_2)
