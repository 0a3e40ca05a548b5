"""Capabilities, protocol profiles and what refers to them, as inherited down a parent chain."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from feeds.problems import quote
from feeds.skumd.draft.document import Data, Document
from feeds.skumd.report import Verdict

USABLE = ("live", "beta")
# a reference's source: (the collection that it points into, the field that names the entry)
TARGETS = {
    "capability": ("capabilities", "capability_id"),
    "protocol_profile": ("protocol_profiles", "profile_id"),
}
_INVALID = "LIVE_LOOKUP_REFERENCE_INVALID"


@dataclass(frozen=True)
class Declarations:
    entries: dict[tuple[str, str], Data] = field(default_factory=dict)  # by source and id
    checkout_key: str | None = None

    def extended_by(self, document: Document) -> "Declarations":
        entries = dict(self.entries)
        for source, (collection, _) in TARGETS.items():
            for entry in document.data.get(collection, []):
                entries[source, entry["id"]] = entries.get((source, entry["id"]), {}) | entry
        key = document.data.get("identifiers", {}).get("checkout_key", self.checkout_key)
        return Declarations(entries, key)


def live_references(variant: Data) -> Iterator[tuple[str, Data]]:
    """Each lookup and verification, with its path below the variant."""
    for offer in "offer_snapshot", "live_offer":
        for name in "live_lookup", "live_verification", "lookup":
            if name in variant.get(offer, ()):
                yield f"/{offer}/{name}", variant[offer][name]


def identifier_of(variant: Data, kind: str) -> str | None:
    return variant.get("id" if kind == "variant_id" else kind)


def check_references(
    document: Document, declared: Declarations, verdict: Verdict, whole_chain: bool
) -> None:
    """Without the whole chain, a name that is not declared may still be inherited."""

    def check(path: str, reference: Data, unusable_code: str) -> None:
        if reference["source"] not in TARGETS:
            return
        name = reference[TARGETS[reference["source"]][1]]
        target = declared.entries.get((reference["source"], name))
        if target is None:
            if whole_chain:
                verdict.add(_INVALID, f"No {reference['source']} has the id {quote(name)}.", path)
        elif target["status"] not in USABLE:
            verdict.add(unusable_code, f"{quote(name)} is {target['status']}.", path)
        elif target.get("function", reference["function"]) != reference["function"]:
            message = f"{quote(name)} offers {target['function']}, not {reference['function']}."
            verdict.add(_INVALID, message, path)

    for name, reference in document.data.get("authority", {}).items():
        if not name.startswith("x_"):
            check(f"/authority/{name}", reference, "AUTHORITY_STATUS_INVALID")
    seen: set[str] = set()
    for path, variant in document.variants():
        for below, reference in live_references(variant):
            check(path + below, reference, _INVALID)
        if key := declared.checkout_key:
            value = identifier_of(variant, key)
            if value is None or value in seen:
                fault = "missing" if value is None else "not unique"
                verdict.add("CHECKOUT_KEY_INVALID", f"The checkout key {key} is {fault}.", path)
            else:
                seen.add(value)
