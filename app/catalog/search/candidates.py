"""The index as the matcher sees it: one document for each products listing, shown or not."""

from collections.abc import Iterable

from tantivy import Occur, Query

from app.catalog.search.folder import View, current_view
from app.catalog.search.layout import PRODUCT_WORDS, schema
from app.catalog.search.words import EVERY_LISTING
from app.runtime import Runtime


class ProductWords:
    """A replaced entry counts in `size` and `frequency` alike until its segment is merged."""

    def __init__(self, view: View) -> None:
        self._view = view
        self.size = self.frequency(EVERY_LISTING)

    def frequency(self, term: str) -> int:
        return self._view.searcher.doc_freq(PRODUCT_WORDS, term)

    def nearest(self, terms: Iterable[str], limit: int) -> list[int]:
        """The ids of the listings that share most with these terms, best first, by BM25."""
        fields = schema()
        any_term = Query.boolean_query(
            [(Occur.Should, Query.term_query(fields, PRODUCT_WORDS, t, "freq")) for t in terms]
        )
        hits = self._view.searcher.search(any_term, limit, count=False).hits
        return self._view.values("id", [address for _, address in hits])


def product_words(runtime: Runtime) -> ProductWords:
    return ProductWords(current_view(runtime))
