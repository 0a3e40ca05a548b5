"""Finds categories whose names resemble a few words, in any language, compounds included."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from math import log
from typing import NamedTuple

from app.catalog.categories.compounds import Compounds
from app.catalog.categories.related_words import Related, RelatedWords
from app.catalog.categories.taxonomy import all_categories, lineage
from app.catalog.categories.vocabulary import shop_names, stems
from app.catalog.categories.wording import AUDIENCES, FILLERS, readings

_TAKEN_APART = 0.92
_HEAD_OF_A_COMPOUND = 2.5  # a Lautsprecherkabel is a cable, and not a speaker
_FROM_AN_EARLIER_STEP = 0.95
_SAID_BY_THE_PARENT = 0.6
_SAYS_LITTLE = 0.35
# Exponents: a word of the name that is missing costs more than a word that the shop added.
_OF_THE_ASKED, _OF_THE_NAME = 0.5, 1.0
_OF_A_SHOPS_NAME = 2.0  # a category has many of these, so half of one proves little
_LEAST_OF_A_NAME = 0.22
_FINNIC_PLURAL = re.compile(r"(.{4,}[aeiou])[dt]")
_HEAD_FIRST = ("es", "fr")

Stems = tuple[str, ...]


class _Name(NamedTuple):
    category_id: str
    stems: Stems
    share: float  # of a full match
    language: str  # empty for a shop's name


class Fit(NamedTuple):
    """How some words agree with a category's name. Each figure is from 0 to 1."""

    score: float = 0
    of_asked: float = 0
    of_name: float = 0
    head_of_asked: float = 0
    head_of_name: float = 0
    language: str = ""


class NameIndex:
    def __init__(self, vertical: str) -> None:
        self.vertical = vertical
        tree = [c for c in all_categories().values() if c.vertical == vertical and c.parent_id]
        names = [
            _Name(each.id, reading, share, language)
            for each in tree
            for language, text in (
                *each.names.items(),
                *(("", name) for name in shop_names().get(each.id, ())),
            )
            for reading, share in readings(text).items()
        ]
        self._by_stems: dict[Stems, list[_Name]] = defaultdict(list)
        for name in names:
            self._by_stems[name.stems].append(name)
            # Titles are singular, and an Estonian or Finnish plural ends in d or t.
            if len(name.stems) == 1 and (singular := _FINNIC_PLURAL.fullmatch(name.stems[0])):
                self._by_stems[stems(singular[1])].append(name)
        self.compounds = Compounds(Counter(stem for name in names for stem in name.stems))
        self._names = names + [
            _Name(name.category_id, parts, name.share * _TAKEN_APART, name.language)
            for name in names
            if name.language not in _HEAD_FIRST
            and (parts := self.compounds.parts(name.stems)) != name.stems
        ]
        self._names += [
            _Name(each.id, parts, _TAKEN_APART, language)
            for each in tree
            for language, text in each.names.items()
            if "-" in text
            for parts in self.compounds.elided(text)
        ]
        self.words_of: dict[str, set[str]] = defaultdict(set)
        self.languages_of: dict[str, set[str]] = defaultdict(set)
        self._names_with: dict[str, list[int]] = defaultdict(list)
        for at, name in enumerate(self._names):
            self.words_of[name.category_id].update(name.stems)
            for stem in set(name.stems):
                self._names_with[stem].append(at)
                self.languages_of[stem].add(name.language)
        self._categories_with: dict[str, list[str]] = defaultdict(list)
        for key, words in self.words_of.items():
            for stem in words:
                self._categories_with[stem].append(key)
        self._rarity = {
            stem: log(2 + len(tree) / len(keys)) for stem, keys in self._categories_with.items()
        }
        for stem in (AUDIENCES | FILLERS) & self._rarity.keys():
            self._rarity[stem] *= _SAYS_LITTLE
        self._unknown = log(2 + len(tree)) / 3  # most likely a brand or a flourish
        related = RelatedWords(self.words_of)
        self.related = lru_cache(4096)(related.of)
        self.resembling = lru_cache(512)(self._resembling)
        self.branches_with = lru_cache(512)(self._branches_with)
        self._shares = lru_cache(50_000)(self._shares_of_words)

    def _resembling(self, asked: Stems, earlier: Stems = ()) -> dict[str, Fit]:
        """Each category's best agreement with these stems, however they are joined or split.

        Earlier steps may supply the rest of a name: "Dog > Toys" names Dog Toys.
        """
        spellings = {self.compounds.parts(asked): _TAKEN_APART, asked: 1.0}
        for at in range(len(asked) - 1):
            for link in ("", "e", "a", "o", "y"):  # the first word's stem may have lost it
                if (joined := asked[at] + link + asked[at + 1]) in self._rarity:
                    spellings[(*asked[:at], joined, *asked[at + 2 :])] = 0.98
        given = self._explained((*earlier, *self.compounds.parts(earlier)), _FROM_AN_EARLIER_STEP)
        best: dict[str, Fit] = {}
        for spelling, share in spellings.items():
            for key, fit in self._fits(spelling, share, given):
                if key not in best or fit.score > best[key].score:
                    best[key] = fit
        return best

    def _explained(self, asked: Stems, trust: float = 1) -> dict[str, float]:
        explained: dict[str, float] = {}
        for word in asked:
            for stem, (_, part) in self.related(word).items():
                explained[stem] = max(part * trust, explained.get(stem, 0))
        return explained

    def _fits(
        self, asked: Stems, share: float, given: dict[str, float]
    ) -> Iterator[tuple[str, Fit]]:
        related = [self.related(stem) for stem in asked]
        weights = [self.weight(stem) for stem in asked]
        if share == _TAKEN_APART:
            weights[-1] *= _HEAD_OF_A_COMPOUND
        own = self._explained(asked)
        explained = given | {stem: max(part, given.get(stem, 0)) for stem, part in own.items()}
        for at in sorted({at for stem in own for at in self._names_with[stem]}):
            of_name = sum([part * explained.get(stem, 0) for stem, part in self._shares(at)])
            if of_name < _LEAST_OF_A_NAME:
                continue
            key, words, name_share, language = self._names[at]
            each = [_share_explained(near, words) for near in related]
            of_asked = sum([a * b for a, b in zip(each, weights, strict=True)]) / sum(weights)
            strictness = _OF_THE_NAME if language else _OF_A_SHOPS_NAME
            score = share * name_share * of_asked**_OF_THE_ASKED * of_name**strictness
            if score > 0.1:
                ends = (0,) if language in _HEAD_FIRST else (-1,) if language else (0, -1)
                heads = max(each[end] for end in ends), max(own.get(words[end], 0) for end in ends)
                yield key, Fit(score, of_asked, of_name, *heads, language)

    def _shares_of_words(self, at: int) -> list[tuple[str, float]]:
        """A name's rare words matter most, and less if they only repeat its parent's."""
        name = self._names[at]
        repeated = self.words_of.get(lineage(name.category_id)[-2], ())
        sizes = [
            self._rarity[s] * (_SAID_BY_THE_PARENT if s in repeated else 1) for s in name.stems
        ]
        return [(stem, size / sum(sizes)) for stem, size in zip(name.stems, sizes, strict=True)]

    def _branches_with(self, word: str) -> dict[str, float]:
        """For each branch of the tree, its share of the uses of this word and those like it."""
        tree = all_categories()
        uses: dict[str, float] = defaultdict(float)
        for stem, (one_way, other_way) in self.related(word).items():
            keys = self._categories_with[stem]
            sizes = [(tree[key].last - tree[key].number + 1) ** 0.6 for key in keys]
            trust = (one_way * other_way) ** 3 / sum(sizes)
            for key, size in zip(keys, sizes, strict=True):
                for branch in lineage(key):
                    uses[branch] += trust * size
        total = max(1, uses[self.vertical])
        return {branch: amount / total for branch, amount in uses.items()}

    def weight(self, stem: str) -> float:
        of_parts = (self._rarity[other] * share for other, (share, _) in self.related(stem).items())
        return self._rarity.get(stem) or max(of_parts, default=self._unknown)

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


def _share_explained(near: Related, words: Stems) -> float:
    """Two words may each explain half of a compound, but two guesses are no better than one."""
    shares = [near[word][0] for word in words if word in near]
    return (max(shares) + min(1, sum(shares))) / 2 if shares else 0


@cache
def name_index(vertical: str) -> NameIndex:
    return NameIndex(vertical)
