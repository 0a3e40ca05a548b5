"""Differences that keep two offers apart whatever the scorer says."""

import re

from matching.accessories import is_accessory_of
from matching.colours import may_be_one_colour
from matching.conflicts import EDITIONS, amount_conflict, colour_label, pack_conflict, size_conflict
from matching.reading import Reading, share_sure_code, shared_code
from matching.terms import has_digit

_EXACT_UNITS = ("gb", "pcs")
_VARIANT_UNITS = (*_EXACT_UNITS, "g", "ml", "oz", "mm", "in", "ft", "mah")
_NOT_EDITIONS = {("ultra", "hd"), ("ultra", "slim"), ("ultra", "wide"), ("mini", "bar")}
# Letters after a short number name another model. After a long code they often name a market.
_MODEL_NUMBER = re.compile(r"[a-z]?\d{1,2}|\d{3,5}|i\d{5,6}")
_VAGUE_WORDS = 4
_SIMILAR_PRICE = 1.25


def veto(a: Reading, b: Reading) -> str | None:
    """Why the two are different products, if their titles say so outright."""
    if a.terms == b.terms and a.brand == b.brand:
        return None
    alike = a.words <= b.words or b.words <= a.words
    if a.record.merchant == b.record.merchant and not alike:
        return "one shop names them differently"
    return (
        pack_conflict(a.traits, b.traits)
        or size_conflict(a.traits, b.traits)
        or _amounts(a, b)
        or _colours(a, b, alike)
        or _edition(a, b)
        or _edition(b, a)
        or _model_number(a, b)
        or _brands(a, b)
        or ("an accessory" if is_accessory_of(a, b) or is_accessory_of(b, a) else None)
    )


def _amounts(a: Reading, b: Reading) -> str | None:
    if not (a.traits.amounts and b.traits.amounts):
        return None
    conflict = amount_conflict(a.traits, b.traits)
    if not conflict or a.words == b.words:
        return conflict
    # Under one model code, "60 cm" and "185 cm" are a width and a height.
    return amount_conflict(
        a.traits, b.traits, _EXACT_UNITS if share_sure_code(a, b) else _VARIANT_UNITS
    )


def _colours(a: Reading, b: Reading, alike: bool) -> str | None:
    in_a, in_b = a.traits.colours, b.traits.colours
    if in_a == in_b or not (in_a and in_b):
        return None
    each_has_its_own = bool(in_a - in_b and in_b - in_a)
    if in_a & in_b and not alike and share_sure_code(a, b):
        return None
    if a.words == b.words or (alike and each_has_its_own) or not may_be_one_colour(in_a, in_b):
        return f"{colour_label(in_a)} against {colour_label(in_b)}"
    return None


def _edition(a: Reading, b: Reading) -> str | None:
    """ "Note 13 Pro" against "Note 13": an edition follows the model's name in one title only."""
    if EDITIONS.isdisjoint(a.words):
        return None
    for before, word, after in zip(a.pieces, a.pieces[1:], [*a.pieces[2:], ""], strict=False):
        if word not in EDITIONS or word in b.words or before not in b.words:
            continue
        if (word, after) in _NOT_EDITIONS or before + word in b.text:
            continue
        extra = a.words - b.words
        if before.isdigit() or before in EDITIONS:
            names_model = extra <= EDITIONS or not share_sure_code(a, b)
        else:
            names_model = len(extra) <= 2 and len(b.words - a.words) <= 1 and not shared_code(a, b)
        if names_model:
            return f"only one is the {word.upper()} model"
    return None


def _model_number(a: Reading, b: Reading) -> str | None:
    """Names that part at a number ("Flip 5", "Flip 6") or just after one ("8", "8a")."""
    only_a, only_b = a.words - b.words, b.words - a.words
    if min(len(only_a), len(only_b)) > 2:
        return None
    numbered = {
        before: piece
        for before, piece in zip(a.pieces, a.pieces[1:], strict=False)
        if piece in only_a and piece.isdigit()
    }
    for before, piece in zip(b.pieces, b.pieces[1:], strict=False) if numbered else ():
        own = numbered.get(before)
        if own and piece in only_b and piece.isdigit() and own not in piece and piece not in own:
            if len(only_a | only_b) == 2 or not share_sure_code(a, b):
                return f"{before} {own} against {before} {piece}"
    for longer, shorter in ((a, b), (b, a)):
        for term in longer.traits.rest:
            stem = term.rstrip("abcdefghijklmnopqrstuvwxyz")
            if (
                0 < len(term) - len(stem) <= 2
                and _MODEL_NUMBER.fullmatch(stem)
                and stem in shorter.traits.rest
                and stem not in longer.traits.rest
                and term not in shorter.text
                and len(only_a | only_b) <= 3
            ):
                return f"{term} against {stem}"
    return None


def _brands(a: Reading, b: Reading) -> str | None:
    if not (a.brand and b.brand) or a.brand[0] == b.brand[0]:
        return None
    for one, other in ((a, b), (b, a)):
        initials = "".join(word[0] for word in one.brand)
        written = other.text + "".join(other.brand)
        if initials in other.brand or any(word[:5] in written for word in one.brand):
            return None
    return None if share_sure_code(a, b) else f"{a.record.brand} against {b.record.brand}"


def names_no_product(a: Reading, b: Reading) -> bool:
    """ "Washer dryer" is a kind of product: there is no brand, model number or name to go by."""
    if a.brand or b.brand or a.record.mpn or b.record.mpn:
        return False
    shorter = min(a, b, key=lambda reading: len(reading.words))
    if len(shorter.words) > _VAGUE_WORDS or any(map(has_digit, shorter.words)):
        return False
    if a.terms[:1] == b.terms[:1] and (a.codes or b.codes):
        return False  # a title with a model code begins with its maker
    prices = sorted(reading.record.price or 0 for reading in (a, b))
    if a.record.wear == b.record.wear and prices[1] > _SIMILAR_PRICE * prices[0]:
        return True
    has_name = any(not reading.record.title[1:].islower() for reading in (a, b))
    return len(shorter.terms) < 2 or not (has_name or shorter.traits.amounts)
