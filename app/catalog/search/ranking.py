"""Orders the best matches by what only their titles show: the product before its accessories."""

from collections import Counter
from itertools import pairwise

from rapidfuzz import process
from rapidfuzz.distance import OSA
from sqlalchemy import Connection, select
from tantivy import DocAddress, Query

from app.catalog.search.folder import View
from app.catalog.search.results import Hit
from app.catalog.search.spellings import Word
from app.catalog.search.words import is_made_for
from app.catalog.tables import listings
from app.database.bulk import among
from matching.terms import has_digit, runs, terms
from matching.units import measure_of

_REORDERED = 96
_IN_THE_TITLE = 0.06
_IN_THE_SAME_ORDER = 0.1
_MADE_FOR_IT = 0.75
_FAR_CHEAPER = 0.8
_FAR_CHEAPER_TIMES = 8


def most_relevant(
    connection: Connection, view: View, query: Query, words: list[Word], offset: int, limit: int
) -> tuple[list[DocAddress], int]:
    """One page of addresses, and how many match in all."""
    found = view.searcher.search(query, max(offset + limit, _REORDERED), weight_by_field="weight")
    addresses = [address for _, address in found.hits]
    if offset < _REORDERED and words and len(addresses) > 1:
        best = addresses[:_REORDERED]
        ids, prices = view.values("id", best), view.values("price", best)
        rows = connection.execute(
            select(listings.c.id, listings.c.title).where(among(listings.c.id, ids))
        )
        titles = {row.id: row.title for row in rows}
        asked = [run for word in words for run in runs(word.term)]
        # What one model costs varies little, so a far cheaper match is something for it.
        names_a_model = any(has_digit(w.term) and not measure_of(w.term) for w in words)
        floor = max(prices[: _REORDERED // 4]) / _FAR_CHEAPER_TIMES if names_a_model else 0
        scores = [
            score * _fit(asked, titles.get(each, "")) * (_FAR_CHEAPER if price < floor else 1)
            for (score, _), each, price in zip(found.hits, ids, prices, strict=False)
        ]
        order = sorted(range(len(best)), key=lambda at: (-scores[at], ids[at]))
        addresses[:_REORDERED] = [best[at] for at in order]
    return addresses[offset : offset + limit], found.count  # type: ignore[attr-defined]


def _fit(asked: list[str], title: str) -> float:
    said = [run for term in terms(title) for run in runs(term)]
    if not asked:
        return 1
    wanted = set(asked)
    fit = 1 + _IN_THE_TITLE * len(wanted.intersection(said)) / len(wanted)
    if pairs := set(pairwise(asked)):
        fit += _IN_THE_SAME_ORDER * len(pairs.intersection(pairwise(said))) / len(pairs)
    return fit * _MADE_FOR_IT if is_made_for(said, wanted) else fit


def corrected_text(text: str, words: list[Word], hits: list[Hit]) -> str | None:
    """The text with each respelled word as the titles found have it."""
    if not any(word.respelled for word in words):
        return None
    seen = Counter(term for hit in hits for term in terms(f"{hit.brand or ''} {hit.title}"))
    commonest_first = [term for term, _ in seen.most_common()]
    meant = {}
    for word in words:
        near = process.extractOne(word.term, commonest_first, scorer=OSA.distance, score_cutoff=2)
        if word.respelled and near and near[1]:
            meant[word.term] = near[0]
    chunks = [(chunk, terms(chunk)) for chunk in text.split()]
    fixed = [
        " ".join(meant.get(term, term) for term in said) if meant.keys() & said else chunk
        for chunk, said in chunks
    ]
    return " ".join(fixed) if meant else None
