"""What shops and shoppers call the categories, beside the taxonomy's own names."""

import re
from functools import cache, lru_cache

from app.catalog.categories.taxonomy import Category, all_categories, name_key, read_table

_LINKS = frozenset(
    """
    and for the of with s all by a
    y e de del la el los las para con en
    und fur mit der die das
    et a au aux d l du des le les pour avec
    ja
    """.split()  # noqa: SIM905
)
# The taxonomy's English is American.
_AMERICAN = dict(
    pair.split(":")
    for pair in """
    bike:bicycle tyre:tire colour:color nappy:diaper nappie:diaper trouser:pant jewellery:jewelry
    racquet:racket mould:mold fibre:fiber motorbike:motorcycle pyjama:pajama torch:flashlight
    spanner:wrench windscreen:windshield aluminium:aluminum theatre:theater biscuit:cookie
    pushchair:stroller pram:stroller cot:crib rucksack:backpack petrol:gasoline fridge:refrigerator
    organiser:organizer steriliser:sterilizer sanitiser:sanitizer moisturiser:moisturizer
    hob:cooktop airer:rack topper:pad skipping:jump caravan:camper lorry:truck yoghurt:yogurt
    """.split()  # noqa: SIM905
)
# Plural and linking endings of the six languages. Both sides lose them alike, so a cut that is
# wrong for one language does little harm.
_PLURAL = re.compile(r"(?<=...)(?:(?<!s)s|(?<=u)x|(?<=e)n|(?<=e[lr])n)$")
_VOWEL = re.compile(r"(?<=....)(?:ie|[aeioy])$")


@lru_cache(maxsize=100_000)
def _stem(word: str) -> str:
    singular = _PLURAL.sub("", word)
    return _VOWEL.sub("", _AMERICAN.get(singular, singular))


def stems(text: str) -> tuple[str, ...]:
    """The words that carry meaning, without case, accents or plural endings."""
    words = name_key(text).split()
    return tuple(_stem(word) for word in words if word not in _LINKS and not word[0].isdigit())


@cache
def shop_names() -> dict[str, list[str]]:
    """The categories that shops commonly have, by id, with other names for each."""
    return {
        row["id"]: list(filter(None, row["names"].split("; ")))
        for row in read_table("shop_names.tsv")
    }


@cache
def _common_by_name() -> dict[str, list[Category]]:
    named: dict[str, list[Category]] = {}
    for category_id, others in shop_names().items():
        each = all_categories()[category_id]
        for key in {name_key(name) for name in (*each.names.values(), *others)}:
            named.setdefault(key, []).append(each)
    return named


def categories_called(name: str) -> list[Category]:
    """The common categories that bear just this name, given as a `name_key`."""
    return _common_by_name().get(name) or _common_by_name().get(name + "s", [])
