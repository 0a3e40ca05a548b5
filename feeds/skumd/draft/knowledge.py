"""A draft product document as knowledge about its variants."""

from datetime import datetime

from feeds.skumd import knowledge
from feeds.skumd.addresses import origin_of
from feeds.skumd.draft.document import Document, applies_to, moment
from feeds.skumd.knowledge import Knowledge, Statement, subject, unambiguous
from feeds.skumd.markdown import one_line

_KINDS = {
    "facts": knowledge.FACT,
    "claims": knowledge.CLAIM,
    "disclosures": knowledge.DISCLOSURE,
    "limitations": knowledge.LIMITATION,
}


def expiry_of(chain: list[Document]) -> datetime | None:
    """Scalars are inherited, and the closest declaration holds."""
    return next((moment(d.data["expires_at"]) for d in chain[::-1] if "expires_at" in d.data), None)


def knowledge_of(url: str, chain: list[Document]) -> Knowledge:
    document = chain[-1]
    product = document.data["product"]
    subjects = [
        subject(
            v["id"], v["sku"], v.get("gtin"), v.get("brand", product.get("brand")), v.get("mpn")
        )
        for _, v in document.variants()
    ]
    statements = []
    for _, collection, entry in document.knowledge():
        if collection not in _KINDS:
            continue
        scope = applies_to(entry)
        cited = dict.fromkeys(map(entry.get, ("source_url", "evidence_url")))
        sources = tuple(source for source in cited if source and origin_of(source))
        if sources or collection != "facts":
            statement = Statement(
                _KINDS[collection],
                one_line(entry["statement"]),
                sources or (url,),
                entry.get("verified_at") or document.data.get("generated_at", "")[:10] or None,
                entry["asserted_by"] if collection == "claims" else None,
                entry["severity"] if entry.get("severity") in ("warning", "critical") else None,
                () if product["id"] in scope else tuple(map(one_line, scope)),
            )
            statements.append(statement)
    wishes = (d.data.get("usage_preferences", {}).get("retrieval") for d in chain[::-1])
    may_republish = next(filter(None, wishes), None) != "disallow"
    return Knowledge(url, unambiguous(subjects), statements, expiry_of(chain), may_republish)
