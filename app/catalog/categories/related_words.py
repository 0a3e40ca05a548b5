"""Which of the taxonomy's words a shop's word may stand for."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from app.catalog.categories.taxonomy import all_categories
from app.catalog.categories.vocabulary import shop_names, similar_words, stems
from app.catalog.categories.wording import listed

_SHORTEST_PART = 4
_LONGEST_ENDING = 2
_HEAD_SHARE = 0.55  # of a compound's meaning: a Gasgrill is a grill, and not a gas
_KNOWN_WHOLE = 0.5
_SIMILAR, _TRANSLATED, _INFLECTED = 0.88, 0.85, 0.8
_WEAKEST_TRANSLATION = 0.15
_ENGLISH_ENDING = re.compile(r"(?<=...)(?:ing|er|ed|ion|or)$")

# For each known stem: how much of the asked word it explains, and how much of it is explained.
Related = dict[str, tuple[float, float]]


class RelatedWords:
    def __init__(self, words_of: Mapping[str, set[str]]) -> None:
        """It is given each category's stems, from all its names."""
        self._other_names: dict[str, set[str]] = defaultdict(set)
        self._beside: dict[str, list[set[str]]] = defaultdict(list)
        self._in_english: Counter[str] = Counter()
        for key, words in words_of.items():
            name = all_categories()[key].name()
            english = set(stems(name))
            # "Mics" is a name for Microphones, so "Mic stands" is one for Microphone Stands.
            for said in map(stems, shop_names().get(key, ())):
                if len(said) == len(first := listed(name)[0]) == 1:
                    self._other_names[said[0]].add(first[0])
            self._in_english.update(english)
            for word in words:
                self._beside[word].append(english)
        self._all_stems = "\n" + "\n".join(self._beside) + "\n"

    def of(self, stem: str) -> Related:
        known = stem in self._beside
        trust = _KNOWN_WHOLE if known else 1  # one that we know whole is seldom meant as its parts
        found = {other: (a * trust, b * trust**0.5) for other, (a, b) in self._overlapping(stem)}
        alike = self._translations(stem) if known else self._inflections(stem)
        root = _ENGLISH_ENDING.sub("", stem)
        derived = (root + ending for ending in ("", "e", "ing", "er", "ed"))
        for other, share in (
            *alike,
            *((other, _INFLECTED) for other in derived if other in self._in_english),
            *((other, _SIMILAR) for other in similar_words().get(stem, ())),
            *((other, _INFLECTED) for other in self._other_names.get(stem, ())),
            (stem, 1),
        ):
            if other in self._beside and share * share > min(found.get(other, (0,))) ** 2:
                found[other] = share, share
        return found

    def _overlapping(self, stem: str) -> Iterator[tuple[str, tuple[float, float]]]:
        for part, share, is_head in _parts(stem):
            if part in self._beside:
                yield part, (share, 0.9 if is_head else 0.7)
        if len(stem) >= _SHORTEST_PART:
            for longer in self._holding(stem):
                for part, share, is_head in _parts(longer):
                    if part == stem:
                        yield longer, (0.95 if is_head else 0.6, share)

    def _translations(self, stem: str) -> Iterator[tuple[str, float]]:
        """The English words that keep turning up in the categories that have this one."""
        names = self._beside[stem]
        if self._in_english[stem] * 2 < len(names):
            for word, count in sorted(Counter(w for name in names for w in name).items()):
                agreement = count / len(names) * (count / self._in_english[word]) ** 0.3
                if count > 1 and agreement >= _WEAKEST_TRANSLATION:
                    yield word, _TRANSLATED * min(1, 0.4 + agreement)

    def _inflections(self, stem: str) -> Iterator[tuple[str, float]]:
        """Words that differ only in their last letters, as "lämmitin" and "lämmittimet" do."""
        start = stem[: max(_SHORTEST_PART + 1, len(stem) - 4)]
        if len(start) > _SHORTEST_PART:
            for other in self._holding(start):
                if other.startswith(start) and len(other) <= len(start) + 5:
                    yield other, _INFLECTED * min(1, 0.3 + len(start) / max(len(stem), len(other)))

    def _holding(self, stem: str) -> Iterator[str]:
        text, at = self._all_stems, 0
        while (at := text.find(stem, at)) >= 0:
            start, at = text.rfind("\n", 0, at) + 1, text.find("\n", at)
            yield text[start:at]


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
