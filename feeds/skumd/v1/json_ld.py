"""Proposes changes to a page's schema.org JSON-LD from a document's reviewed attributes."""

import copy
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import msgspec

from feeds.skumd.v1.model import WHOLE_PRODUCT, Attribute, Identity, Product, Variant
from feeds.skumd.v1.values import findings

NOTE = "A proposal to review before you publish it. It does not make a page eligible for search."
# The properties by which a ProductGroup can say that its variants differ.
_DIMENSIONS = {key: key for key in ("color", "size", "material", "pattern")} | {"colour": "color"}
_GTIN_PROPERTIES = ("gtin", "gtin8", "gtin12", "gtin13", "gtin14")

Thing = dict[str, Any]


class Proposal(msgspec.Struct):
    note: str
    patch: list[dict[str, Any]]  # RFC 6902, from the existing JSON-LD (or {}) to `result`
    result: Any
    missing: list[str]
    omitted: list[str]


def propose(product: Product, existing: Any = None) -> Proposal:
    """Raises ValueError when the existing JSON-LD has no one place for the product."""
    before = {} if existing is None else existing
    result = copy.deepcopy(before)
    if result == {}:
        result |= {"@context": "https://schema.org/", "@type": "Product"}
    main = _main_product(result, product)
    data, found = product.data, findings(product.data)
    proven = [finding.proof for finding in found.values() if finding.proof]
    main.setdefault("name", product.title)
    main.setdefault("description", product.summary)
    main.setdefault("url", product.page.url)
    _describe(main, data.identity, [a for a in proven if a.scope == WHOLE_PRODUCT])
    if data.variants:
        missing = list(_describe_group(main, _things(result), product, proven))
    else:
        missing = list(_missing(main, "product"))
        if data.identity.group:
            main["inProductGroupWithID"] = data.identity.group
    omitted = [f"{slot.scope}: {slot.key} ({f.doubt})" for slot, f in found.items() if f.doubt]
    return Proposal(NOTE, list(_differences(before, result, "")), result, missing, omitted)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _things(document: Any) -> list[Thing]:
    tops = [top for top in _listed(document) if isinstance(top, dict)]
    return [t for top in tops for t in (top, *_listed(top.get("@graph"))) if isinstance(t, dict)]


def _main_product(document: Any, product: Product) -> Thing:
    groups, products = (
        [thing for thing in _things(document) if kind in _listed(thing.get("@type"))]
        for kind in ("ProductGroup", "Product")
    )
    candidates = groups or products
    if len(candidates) > 1:
        candidates = [thing for thing in candidates if thing.get("url") == product.page.url]
    if len(candidates) != 1:
        raise ValueError("it needs one Product or ProductGroup, or one whose url is the product's")
    return candidates[0]


def _describe_group(
    main: Thing, things: list[Thing], product: Product, proven: list[Attribute]
) -> Iterator[str]:
    data = product.data
    kinds = ["ProductGroup" if kind == "Product" else kind for kind in _listed(main["@type"])]
    main["@type"] = kinds if isinstance(main["@type"], list) else kinds[0]
    groups = {v.identity.group for v in data.variants} | {data.identity.group}
    if len(named := groups - {None}) == 1:
        main["productGroupID"] = named.pop()
    # A variant stands in its group, or beside it.
    beside = [t for t in things if "Product" in _listed(t.get("@type"))]
    unclaimed = [t for t in _listed(main.get("hasVariant")) if isinstance(t, dict)] + beside
    described = []
    for variant in data.variants:
        member = _claim(variant, unclaimed)
        if member is None:
            member = {"@type": "Product"}
            main["hasVariant"] = [*_listed(main.get("hasVariant")), member]
        member.setdefault("url", variant.url)
        _describe(member, variant.identity, [a for a in proven if a.scope == variant.id])
        described.append(member)
        yield from _missing(member, variant.id)
    varies = [
        f"https://schema.org/{name}"
        for name in dict.fromkeys(_DIMENSIONS.values())
        if len({str(member[name]) for member in described if name in member}) > 1
    ]
    if new := [url for url in varies if url not in _listed(main.get("variesBy"))]:
        main["variesBy"] = _listed(main.get("variesBy")) + new
    yield from (f"product: {name}" for name in ("productGroupID", "variesBy") if name not in main)


def _claim(variant: Variant, unclaimed: list[Thing]) -> Thing | None:
    """The one existing variant that is this one, and whose identifiers do not say otherwise."""
    ours = (variant.identity.sku, variant.identity.gtin and variant.identity.gtin.zfill(14))
    scores = []
    for member in unclaimed:
        gtin = next(
            (str(member[name]).zfill(14) for name in _GTIN_PROPERTIES if name in member), None
        )
        theirs = (member.get("sku") and str(member["sku"]), gtin)
        compared = [one == other for one, other in zip(ours, theirs, strict=True) if one and other]
        scores.append(2 * any(compared) if compared else int(member.get("url") == variant.url))
    best = max(scores, default=0)
    return unclaimed.pop(scores.index(best)) if best and scores.count(best) == 1 else None


def _describe(thing: Thing, identity: Identity, attributes: list[Attribute]) -> None:
    thing |= {name: value for name in ("sku", "mpn") if (value := getattr(identity, name))}
    if identity.gtin:
        stated = [name for name in _GTIN_PROPERTIES if name in thing]
        if {str(thing[name]).zfill(14) for name in stated} != {identity.gtin.zfill(14)}:
            for name in stated:
                del thing[name]
            thing["gtin"] = identity.gtin
    if identity.brand and thing.get("brand") != identity.brand:
        brand = thing["brand"] if isinstance(thing.get("brand"), dict) else {"@type": "Brand"}
        thing["brand"] = brand | {"name": identity.brand}
    for attribute in attributes:
        if attribute.key in _DIMENSIONS and attribute.type == "text" and not attribute.conditions:
            thing[_DIMENSIONS[attribute.key]] = attribute.value
        else:
            _set_property(thing, attribute)


def _set_property(thing: Thing, attribute: Attribute) -> None:
    value: Any = attribute.value
    if attribute.type != "text":
        value = Decimal(value) if attribute.type == "number" else value == "true"
    entry = {"@type": "PropertyValue", "name": attribute.key, "value": value}
    extras = {"unitText": attribute.unit, "description": attribute.conditions}
    entry |= {name: text for name, text in extras.items() if text}
    entries = thing["additionalProperty"] = _listed(thing.get("additionalProperty"))
    for old in entries:
        about = isinstance(old, dict) and (old.get("name"), old.get("description"))
        if about == (attribute.key, attribute.conditions):
            if old.pop("unitText", None) != attribute.unit:
                old.pop("unitCode", None)  # it named the old value's unit
            old |= entry
            return
    entries.append(entry)


def _missing(thing: Thing, scope: str) -> Iterator[str]:
    yield from (f"{scope}: {name}" for name in ("name", "image", "offers") if name not in thing)
    if not any(name in thing for name in ("sku", *_GTIN_PROPERTIES)):
        yield f"{scope}: sku or gtin"


def _differences(old: Any, new: Any, path: str) -> Iterator[dict[str, Any]]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            inner = f"{path}/{key.replace('~', '~0').replace('/', '~1')}"
            if key not in new:
                yield {"op": "remove", "path": inner}
            elif key not in old:
                yield {"op": "add", "path": inner, "value": new[key]}
            else:
                yield from _differences(old[key], new[key], inner)
    elif isinstance(old, list) and isinstance(new, list):
        for index, value in enumerate(new):  # lists only ever grow
            if index < len(old):
                yield from _differences(old[index], value, f"{path}/{index}")
            else:
                yield {"op": "add", "path": f"{path}/-", "value": value}
    elif old != new:
        yield {"op": "replace", "path": path, "value": new}
