"""Applies our JSON Schema for the draft: strictly for publishers, tolerantly when we consume."""

import json
from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import jsonschema_rs

from feeds.codes import countries, currencies
from feeds.problems import quote
from feeds.skumd.draft.document import Data, Document
from feeds.skumd.report import DRAFT, MAX_FAULTS, Verdict

SCHEMA_FILE = Path(__file__).with_name("schema.json")
_HINTS = {
    "variants": "variants must stand once, either in product or beside it",
    "knowledge": "knowledge must stand once, either in product or beside it",
}
# What an import never reads cannot make it refuse a document.
_UNREAD = (
    *("generator", "representations", "policies", "policies_override", "identifiers"),
    *("authority", "capability", "protocol_profile", "live_offer", "live_lookup"),
    *("live_verification", "availability", "compatibility", "merchant"),
)
# An import does without these when they are wrong, and keeps what holds them.
_DISPENSABLE = (
    *("revision", "supported_languages", "default_currency", "update_frequency", "product_count"),
    *("variant_count", "last_updated", "model_training", "citation", "policy_url"),
    *("item_group_id", "brand", "description", "facts", "claims", "guidance"),
)
_READ_OF_A_WARNING = ("statement", "applies_to", "source_url", "evidence_url", "verified_at")

Fault = tuple[list[Any], str]  # the path and the message


class _MinorUnits:
    """To JSON Schema 129.00 is an integer, and it would be read as 1.29."""

    def __init__(self, *_: object) -> None:
        pass

    def validate(self, amount: object) -> None:
        if type(amount) is not int:
            raise ValueError(
                "An amount is a whole number of minor units, without quotes: 3790 for 37.90 EUR"
            )


@cache
def _validator(kind: str | None, tolerant: bool = False, allow_http: bool = False) -> Any:
    schema = json.loads(SCHEMA_FILE.read_bytes())
    definitions = schema["$defs"]
    definitions["country"] = {"enum": sorted(countries())}
    definitions["currency"] = {"enum": sorted(currencies())}
    for name in "amount", "compare_at_amount":
        definitions["price"]["properties"][name] = {"minorUnits": True, "minimum": 0}
    if tolerant:
        _relax(definitions, allow_http)
    # The branch alone names the field at fault, where `oneOf` could only say that none fits.
    return jsonschema_rs.Draft202012Validator(
        {"$ref": f"#/$defs/{kind}", "$defs": definitions},
        validate_formats=True,
        keywords={"minorUnits": _MinorUnits},
    )


def _relax(definitions: Data, allow_http: bool) -> None:
    definitions |= dict.fromkeys(_UNREAD, {})  # noqa: RUF024
    for definition in definitions.values():
        definition.pop("additionalProperties", None)
        definition.get("else", {}).pop("additionalProperties", None)
    scheme = "https?" if allow_http else "https"
    definitions["url"] = {"type": "string", "pattern": f"^{scheme}://[^/?#@\\s]+([/?#]|$)"}
    definitions["media"] = {"type": "object"}
    for name in "catalog_manifest", "product_document":
        del definitions[name]["allOf"]
    del definitions["knowledge"]["anyOf"], definitions["offer_snapshot"]["then"]
    definitions["offer_snapshot"]["required"].remove("availability")
    for name in "disclosure", "limitation":  # a flaw in a warning is no reason to hide it
        entry = definitions[name]["else"]
        entry["required"] = ["statement"]
        entry["properties"] = {k: entry["properties"][k] for k in _READ_OF_A_WARNING}
    for name in "sku", "gtin", "mpn":  # people forget the quotes; the item's own rules judge these
        definitions["variant"]["properties"][name] = {"type": ["string", "integer"]}


def _faults(validator: Any, data: Data) -> Iterator[Fault]:
    for error in validator.iter_errors(data):
        yield error.instance_path, _explained(error)


def _explained(error: Any) -> str:
    where = error.schema_path
    if where[-1] == "oneOf":
        return _HINTS["variants" if where[-2] == 0 else "knowledge"] + "."
    if where[-2] == "url" or where[-3:-1] == ["$defs", "url"]:
        return "This must be an absolute, percent-encoded https:// address without credentials."
    if where[-2] in ("country", "currency"):
        return f"{quote(error.instance)} is not an ISO {where[-2]} code."
    if where[-1] == "anyOf" and isinstance(error.instance, dict):
        return "None of the alternatives, of which this object needs at least one, is present."
    if where[-1] == "contains":
        return "An indexed catalogue needs a product_index, product_documents or partition."
    if error.message.startswith("False schema"):
        return "This field is not allowed here."
    message = error.message if len(error.message) < 300 else f"…{error.message[-200:]}"
    return "".join(char if char.isprintable() else " " for char in message) + "."


def pointer(path: list[Any]) -> str:
    return "".join("/" + str(part).replace("~", "~0").replace("/", "~1") for part in path)


def check_version(document: Document, verdict: Verdict) -> bool:
    declared = document.data.get("schema_version")
    if declared == DRAFT.version and document.kind:
        return True
    if declared is None:
        verdict.add("SCHEMA_VALIDATION_FAILED", "There is no schema_version.")
    elif declared != DRAFT.version:
        message = f"{quote(declared)} is not {DRAFT.version}."
        verdict.add("SCHEMA_VERSION_UNSUPPORTED", message, "/schema_version")
    else:
        message = "document_type must be catalog_manifest, partition_index or product_document."
        verdict.add("SCHEMA_VALIDATION_FAILED", message, "/document_type")
    return False


def strict_faults(kind: str | None, data: Any) -> list[Fault]:
    return list(islice(_faults(_validator(kind), data), MAX_FAULTS))


def drop_unusable(document: Document, verdict: Verdict, allow_http: bool) -> bool:
    """Drop each list entry and dispensable field that is wrong. False if anything else is."""
    validator = _validator(document.kind, True, allow_http)
    usable, doomed = True, []
    for path, message in _faults(validator, document.data):
        verdict.add("SCHEMA_VALIDATION_FAILED", message, pointer(path))
        # A wrong applies_to must cost the statement, not widen it to every variant.
        path = path[: path.index("applies_to")] if "applies_to" in path else path
        places = [n for n, part in enumerate(path) if type(part) is int or part in _DISPENSABLE]
        if places:
            entries: Any = document.data
            for part in path[: places[-1]]:
                entries = entries[part]
            doomed.append((entries, path[places[-1]]))
        else:
            usable = False
    for entries, place in doomed:
        if isinstance(entries, list):
            entries[place] = None  # the others keep their paths
        else:
            entries.pop(place, None)
    return usable
