"""The eight verticals: their schemas, their attributes, and what forbids a merge."""

import unicodedata
from collections.abc import Callable, Mapping
from datetime import datetime
from functools import cache
from typing import Any

import msgspec

from feeds.bundled_folders import SCHEMAS

_AREA_TOLERANCE_M2 = 0.5  # one agent rounds where another does not
_SHORT_MAKES = {"vw": "volkswagen", "mercedes": "mercedesbenz", "mb": "mercedesbenz"}


class Attribute(msgspec.Struct, frozen=True):
    name: str
    type: str  # text, integer, number, boolean, enum, list, date or date-time
    titles: dict[str, str]  # by language
    unit: str | None
    labels: dict[str, dict[str, str]]  # an enum's or a list's values, each by language
    filterable: bool
    required: bool
    description: str | None

    def title(self, language: str = "en") -> str:
        return self.titles.get(language, self.titles["en"])

    def label(self, value: str, language: str = "en") -> str:
        labels = self.labels.get(value)
        return labels.get(language, labels["en"]) if labels else value


class Vertical(msgspec.Struct, frozen=True):
    name: str
    titles: dict[str, str]
    schema: dict[str, Any]
    attributes: dict[str, Attribute]  # in the order to show them

    def title(self, language: str = "en") -> str:
        return self.titles.get(language, self.titles["en"])

    @property
    def filters(self) -> list[Attribute]:
        return [attribute for attribute in self.attributes.values() if attribute.filterable]


@cache
def vertical(name: str) -> Vertical:
    schema = msgspec.json.decode((SCHEMAS / f"{name}.schema.json").read_bytes())
    attributes = {
        key: Attribute(
            name=key,
            type=_type_of(rules),
            titles=_titles(rules),
            unit=rules.get("x-unit"),
            labels=rules.get("x-labels", {}),
            filterable=rules.get("x-filter", False),
            required=key in schema.get("required", ()),
            description=rules.get("description"),
        )
        for key, rules in schema["properties"].items()
    }
    return Vertical(name, _titles(schema), schema, attributes)


def _titles(rules: dict[str, Any]) -> dict[str, str]:
    return {"en": rules["title"], **rules["x-titles"]}


def _type_of(rules: dict[str, Any]) -> str:
    if "enum" in rules:
        return "enum"
    return rules.get("format") or {"string": "text", "array": "list"}.get(
        rules["type"], rules["type"]
    )


def _key(value: object) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", str(value)).casefold()))


def _same_text(a: object, b: object) -> bool:
    return _key(a) == _key(b)


def _same_make(a: str, b: str) -> bool:
    return _SHORT_MAKES.get(_key(a), _key(a)) == _SHORT_MAKES.get(_key(b), _key(b))


def _same_day(a: str, b: str) -> bool:
    """One moment written in two time zones may fall on two dates."""
    return a[:10] == b[:10] or datetime.fromisoformat(a) == datetime.fromisoformat(b)


_MUST_AGREE: dict[str, dict[str, Callable[[Any, Any], bool]]] = {
    "vehicles": {"make": _same_make, "year": _same_text},
    "apartments": {
        "deal_type": _same_text,
        "area_m2": lambda a, b: abs(a - b) <= _AREA_TOLERANCE_M2,
        "floor": lambda a, b: a == b,
        "unit": _same_text,
    },
    "tickets": {"starts_at": _same_day, "city": _same_text},
}


def conflict(
    vertical_name: str, attributes_a: Mapping[str, Any], attributes_b: Mapping[str, Any]
) -> str | None:
    """Why two offers with one identifier are not one thing. An absent value never conflicts."""
    for name, agree in _MUST_AGREE.get(vertical_name, {}).items():
        a, b = attributes_a.get(name), attributes_b.get(name)
        if a is not None and b is not None and not agree(a, b):
            title = vertical(vertical_name).attributes[name].title().lower()
            return f"different {title}: {a} and {b}"
    return None
