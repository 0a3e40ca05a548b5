"""A 1.0.0 product document as knowledge about its variants."""

import re
from collections.abc import Iterator

from feeds.skumd.knowledge import FACT, LIMITATION, Knowledge, Statement, subject, unambiguous
from feeds.skumd.markdown import one_line
from feeds.skumd.v1.model import WHOLE_PRODUCT, Identity, Product
from feeds.skumd.v1.values import findings

_LABELLED = re.compile(r"(SKU|Brand|MPN|GTIN|EAN|UPC)(?:-?[0-9]{1,2})?(?::| is) (.+?)\.?", re.I)


def knowledge_of(url: str, product: Product) -> Knowledge:
    data = product.data
    identities = {variant.id: variant.identity for variant in data.variants}
    if not identities:
        stated = data.identity if data.identity != Identity() else _from_prose(product)
        identities = {WHOLE_PRODUCT: stated}
    subjects = [
        subject(key, one.sku, one.gtin, one.brand or data.identity.brand, one.mpn)
        for key, one in identities.items()
    ]
    statements = [
        Statement(kind, one_line(item.text), item.sources, product.updated)
        for section, kind in (("Facts", FACT), ("Limitations", LIMITATION))
        for item in product.sections.get(section, [])
    ]
    return Knowledge(url, unambiguous(subjects), [*statements, *_proven_attributes(product)])


def _from_prose(product: Product) -> Identity:
    """Items such as `GTIN: 4712345678906`, if the document is about one thing only."""
    found: dict[str, str] = {}
    for item in product.sections.get("Identifiers", []):
        if match := _LABELLED.fullmatch(item.text):
            label = match[1].lower().replace("ean", "gtin").replace("upc", "gtin")
            if found.setdefault(label, match[2]).lstrip("0") != match[2].lstrip("0"):
                return Identity()
    return Identity(**found)


def _proven_attributes(product: Product) -> Iterator[Statement]:
    """Each is about its own scope alone: a variant inherits no value from the product."""
    evidence = {record.id: record for record in product.data.evidence}
    for _, proof, _ in findings(product.data).values():
        if proof and proof.value:
            cited = [evidence[name] for name in proof.evidence]
            name = proof.key.replace("_", " ")
            value = " ".join(filter(None, (proof.value, proof.unit)))
            measured = f" ({proof.conditions})" if proof.conditions else ""
            yield Statement(
                FACT,
                one_line(f"{name[0].upper()}{name[1:]}: {value}{measured}"),
                tuple(dict.fromkeys(record.url for record in cited)),
                min(record.checked for record in cited),
                about=(proof.scope,),
            )
