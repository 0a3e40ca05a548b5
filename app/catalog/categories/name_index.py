"""Finds categories whose names resemble a few words, in any language, compounds included."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from math import log
from typing import NamedTuple

from app.catalog.categories.taxonomy import all_categories
from app.catalog.categories.vocabulary import shop_names, stems

_SHORTEST_PART = 4
_LONGEST_ENDING = 2
_HEAD_SHARE = 0.55  # of a compound's meaning: a Gasgrill is a grill, and not a gas
_KNOWN_WHOLE = 0.6
_ONE_OF_SEVERAL = 0.93
# Exponents: a word of the name that is missing costs more than a word that the shop added.
_OF_THE_ASKED, _OF_THE_NAME = 0.45, 1.1
_FINNIC_PLURAL = re.compile(r"(.{4,}[aeiou])[dt]")
_AND = re.compile(r"\s*[,&/+]\s*|\s+(?:and|und|y|e|et|ja|or|o|oder|ou)\s+", re.IGNORECASE)


class _Name(NamedTuple):
    category_id: str
    stems: tuple[str, ...]
    share: float  # of a full match


def readings(text: str) -> dict[tuple[str, ...], float]:
    """The stems of the whole, and of each part of "Pots & Pans" or "Wall & Ceiling Tile"."""
    parts = [part for part in map(stems, _AND.split(text)) if part]
    found = {}
    if len(parts) > 1:
        longest = max(map(len, parts))
        for part in parts:
            # "Wall" alone is no name for tiles.
            found[part] = _ONE_OF_SEVERAL * (0.75 if len(part) == 1 < longest else 1)
            if len(part) == 1 < len(parts[-1]):
                found[(*part, parts[-1][-1])] = _ONE_OF_SEVERAL
    if parts:
        found[tuple(dict.fromkeys(stem for part in parts for stem in part))] = 1
    return found


class NameIndex:
    def __init__(self, vertical: str) -> None:
        self.vertical = vertical
        self._names_with: dict[str, list[_Name]] = defaultdict(list)
        self._by_stems: dict[tuple[str, ...], list[_Name]] = defaultdict(list)
        uses: Counter[str] = Counter()
        tree = [c for c in all_categories().values() if c.vertical == vertical and c.parent_id]
        for each in tree:
            shares: dict[tuple[str, ...], float] = {}
            for text in (*each.names.values(), *shop_names().get(each.id, ())):
                for reading, share in readings(text).items():
                    shares[reading] = max(share, shares.get(reading, 0))
            uses.update({stem for reading in shares for stem in reading})
            for reading, share in shares.items():
                name = _Name(each.id, reading, share)
                self._by_stems[reading].append(name)
                # Titles are singular, and an Estonian or Finnish plural ends in d or t.
                if len(reading) == 1 and (singular := _FINNIC_PLURAL.fullmatch(reading[0])):
                    self._by_stems[stems(singular[1])].append(name)
                for stem in set(reading):
                    self._names_with[stem].append(name)
        self._rarity = {stem: log(2 + len(tree) / count) for stem, count in uses.items()}
        self._unknown = log(2 + len(tree)) / 3  # most likely a brand or a flourish
        self._all_stems = "\n" + "\n".join(uses) + "\n"
        self.resembling = lru_cache(4096)(self._resembling)

    def _resembling(self, asked: tuple[str, ...]) -> dict[str, float]:
        """Each category's best agreement with these stems, from 0 to 1."""
        related = [self._related(stem) for stem in asked]
        weights = [self._weight(stem, near) for stem, near in zip(asked, related, strict=True)]
        explained: dict[str, float] = {}
        for near in related:
            for stem, (_, share) in near.items():
                explained[stem] = max(share, explained.get(stem, 0))
        best: dict[str, float] = {}
        for name in {name for stem in explained for name in self._names_with[stem]}:
            of_asked = sum(
                weight * min(1, sum(near[stem][0] for stem in name.stems if stem in near))
                for weight, near in zip(weights, related, strict=True)
            ) / sum(weights)
            of_name = sum(self._rarity[s] * explained.get(s, 0) for s in name.stems) / sum(
                self._rarity[stem] for stem in name.stems
            )
            score = name.share * of_asked**_OF_THE_ASKED * of_name**_OF_THE_NAME
            if score > best.get(name.category_id, 0.1):
                best[name.category_id] = score
        return best

    def _weight(self, stem: str, near: dict[str, tuple[float, float]]) -> float:
        of_parts = (self._rarity[other] * share for other, (share, _) in near.items())
        return self._rarity.get(stem) or max(of_parts, default=self._unknown)

    def _related(self, stem: str) -> dict[str, tuple[float, float]]:
        """Known stems like this one: how much of it each explains, and how much of each it does."""
        found: dict[str, tuple[float, float]] = {}
        for part, share, is_head in _parts(stem):
            if part in self._rarity:
                found[part] = share, 0.95 if is_head else 0.7
        if len(stem) >= _SHORTEST_PART:
            for longer in self._holding(stem):
                for part, share, is_head in _parts(longer):
                    if part == stem:
                        found[longer] = 0.95 if is_head else 0.6, share
        if stem in self._rarity:
            # A word that we know whole is less likely to be meant as its parts.
            found = {other: (a * _KNOWN_WHOLE, b) for other, (a, b) in found.items()}
            found[stem] = 1, 1
        return found

    def _holding(self, stem: str) -> Iterator[str]:
        text, at = self._all_stems, 0
        while (at := text.find(stem, at)) >= 0:
            start, at = text.rfind("\n", 0, at) + 1, text.find("\n", at)
            yield text[start:at]

    def named_in(self, title: str) -> Iterable[tuple[str, int]]:
        """The categories whose whole name stands in the title, with its length in words."""
        said = stems(title)
        covered: set[int] = set()
        for length in (3, 2, 1):
            for at in range(len(said) - length + 1):
                names = self._by_stems.get(said[at : at + length])
                if names and not covered.issuperset(range(at, at + length)):
                    covered.update(range(at, at + length))
                    yield from ((n.category_id, length) for n in names if n.share > 0.9)


def _parts(stem: str) -> Iterator[tuple[str, float, bool]]:
    """What a word may be made of: the part, its share of the meaning, and if it is the head."""
    for cut in range(3, len(stem) - _SHORTEST_PART + 1):
        length = 1 - cut / len(stem)
        yield stem[cut:], _HEAD_SHARE * min(1, 2 * length) + 0.3 * length, True
    for cut in range(_SHORTEST_PART, len(stem)):
        if len(stem) - cut > _LONGEST_ENDING:
            yield stem[:cut], (1 - _HEAD_SHARE) * min(1, 2 * cut / len(stem)), False
        elif cut > _SHORTEST_PART:
            yield stem[:cut], 0.8, True


@cache
def name_index(vertical: str) -> NameIndex:
    return NameIndex(vertical)
