"""Suggests categories for a merchant's category, from its path, titles and listings."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cache
from math import log10

from app.catalog.categories.mapping import Suggestion
from app.catalog.categories.name_index import NameIndex, name_index, readings
from app.catalog.categories.taxonomy import PRODUCTS, all_categories, lineage, name_key
from app.catalog.categories.vocabulary import shop_names, stems

_SUGGESTIONS = 3
_STEP = re.compile(r"\s*(?:&gt;|[>»›|\\/]|::|\s-\s)\s*")
# Steps that say where in the shop a thing stands, and nothing of what it is.
_SHOP_WINDOW = re.compile(
    r"(sale|outlet|offers?|deals?|clearance|new( in| arrivals)?|brands?|shop( all)?|all|misc|other"
    r"|catalog(ue)?|products?|(cat(egory)?)? ?\d+|default category|uncategori[sz]ed|inicio|rebajas"
    r"|ofertas|otros|startseite|angebote|sonstiges|accueil|soldes|promotions?|divers|etusivu|ale"
    r"|tarjoukset|muut?|avaleht|tooted|soodus)"
)
_MADE_FOR = re.compile(r"\s(?:for|para|für|pour|with|con|mit|avec)\s", re.IGNORECASE)
_MOST_STEPS, _LONGEST_STEP = 6, 100

Fits = dict[str, float]  # by category

_FOR_A_CLEAR_STEP = 0.55
_FOR_BREADTH = 0.35
_FORGIVEN = 0.3
_WEAKEST_FIT = 0.25
_AS_ANCESTOR = 0.45
_UNCOMMON = 0.85
_TITLES, _LISTINGS, _APPROVALS = 0.7, 1.0, 1.5
_MOST_LISTINGS = 0.7
_WEAKEST = 0.12


@dataclass
class Evidence:
    vertical: str
    path: str
    google_category: str = ""  # one that we could not place
    offer_count: int = 0
    titles: list[str] = field(default_factory=list)
    listings_in: Counter[str] = field(default_factory=Counter)  # by other merchants' mappings
    approved_as: Counter[str] = field(default_factory=Counter)  # the same path, elsewhere


def suggest(evidence: Evidence) -> list[Suggestion]:
    """The likeliest categories, best first. There may be none."""
    index = name_index(evidence.vertical)
    votes = {
        "its path": _by_path(index, evidence.path),
        "its Google category": _by_path(index, evidence.google_category),
        "its titles": _by_titles(index, evidence.titles),
        "where its listings sit": _by_listings(evidence),
        "an approval of the same path": {
            key: _APPROVALS * count / evidence.approved_as.total()
            for key, count in evidence.approved_as.items()
        },
    }
    tree = all_categories()
    totals: dict[str, float] = {}
    for scores in votes.values():
        for key, score in scores.items():
            if key in tree and tree[key].vertical == evidence.vertical:
                totals[key] = totals.get(key, 0) + score
    best = sorted(totals, key=lambda key: (-round(totals[key], 6), tree[key].number))
    suggestions = []
    for key in best[:_SUGGESTIONS]:
        if (total := totals[key]) >= _WEAKEST:
            rival = max((totals[other] for other in best[:2] if other != key), default=0)
            confidence = min(total, 1) * min(1, max(0.1, 0.6 + 2 * (total - rival)))
            sources = [name for name, scores in votes.items() if scores.get(key, 0) >= total / 6]
            suggestions.append(
                Suggestion(key, round(confidence, 2), f"From {' and '.join(sources)}")
            )
    return suggestions


@cache
def _likelihood(category_id: str) -> float:
    """Of two that fit alike, a shop more likely means the common and the broader one."""
    steps = lineage(category_id)
    common = category_id in shop_names()
    under_common = len(steps) > 4 and steps[-2] in shop_names()
    return (1 if common else (1 + _UNCOMMON) / 2 if under_common else _UNCOMMON) - len(steps) / 200


def _by_path(index: NameIndex, path: str) -> dict[str, float]:
    """A category scores for the step that it fits, the more if its ancestors fit those before."""
    steps = [step[:_LONGEST_STEP] for step in _STEP.split(path) if stems(step)][-_MOST_STEPS:]
    if index.vertical == PRODUCTS:
        steps = [step for step in steps if not _SHOP_WINDOW.fullmatch(name_key(step))]
    alone = [_resembling(index, step) for step in steps]
    scores: dict[str, float] = {}
    weight, tree = 1.0, all_categories()
    for at in reversed(range(len(steps))):
        found = {
            key: _in_context(key, fit, alone[:at])
            for key, fit in _with_earlier_steps(index, steps, alone, at).items()
            if fit >= _WEAKEST_FIT
        }
        for key, score in found.items():
            # A shop that went on to a further step did not mean a whole department.
            breadth = 0 if at == len(steps) - 1 else log10(tree[key].last - tree[key].number + 1)
            scores[key] = max(score * weight / (1 + _FOR_BREADTH * breadth), scores.get(key, 0))
        # The better a step is understood, the less its parents are the answer.
        weight *= 1 - _FOR_A_CLEAR_STEP * min(1, max(found.values(), default=0))
    return scores


def _with_earlier_steps(index: NameIndex, steps: list[str], alone: list[Fits], at: int) -> Fits:
    """What the step fits alone, or with one before it: "Dog > Toys" names Dog Toys."""
    fits = dict(alone[at])
    for earlier in range(max(at - 2, 0), at):
        for key, fit in index.resembling(stems(steps[earlier]) + stems(steps[at])).items():
            if key in fits and fit >= max(fits[key], alone[earlier].get(key, 0)):
                fits[key] = fit
    return fits


def _in_context(category_id: str, fit: float, earlier: list[Fits]) -> float:
    """Where the earlier steps fit the category's ancestors, half a name is enough."""
    if not earlier:
        return fit * _likelihood(category_id)
    above = lineage(category_id)
    support = [max(fits.get(key, 0) for key in above) ** 2 for fits in earlier]
    context = max(support) + (sum(support) - max(support)) / 3
    backing = (1 + _AS_ANCESTOR * context) / (1 + _AS_ANCESTOR / 2)
    return fit ** (1 - _FORGIVEN * max(support)) * _likelihood(category_id) * backing


def _resembling(index: NameIndex, step: str) -> dict[str, float]:
    best: dict[str, float] = {}
    for reading, share in readings(step).items():
        for key, fit in index.resembling(reading).items():
            best[key] = max(fit * share, best.get(key, 0))
    return best


def _by_titles(index: NameIndex, titles: list[str]) -> dict[str, float]:
    scores: dict[str, float] = {}
    for title in titles:
        for key, words in dict(index.named_in(_MADE_FOR.split(title)[0])).items():
            vote = _TITLES * _likelihood(key) ** 2 * (1 if words > 1 else 0.85)
            scores[key] = scores.get(key, 0) + vote / len(titles)
    return scores


def _by_listings(evidence: Evidence) -> dict[str, float]:
    """The narrowest category that holds most of them comes first; a few listings prove little."""
    placed = evidence.listings_in.total()
    if not placed:
        return {}
    trust = _LISTINGS * placed / (placed + 1) * min(1, 0.4 + 2 * placed / evidence.offer_count)
    holding: Counter[str] = Counter()
    for key, count in evidence.listings_in.items():
        holding.update(dict.fromkeys(lineage(key)[1:], count))
    most = [key for key, count in holding.items() if count >= placed * _MOST_LISTINGS]
    counts = {key: count / 2 for key, count in evidence.listings_in.items()}
    if most:
        narrowest = max(most, key=lambda key: len(lineage(key)))
        counts[narrowest] = holding[narrowest]
    return {key: trust * count / placed for key, count in counts.items()}
