"""Checks of a draft document's body and statements. Most can only be heuristics."""

import re
from typing import Any

from feeds.problems import quote
from feeds.skumd import heuristics
from feeds.skumd.addresses import is_plainly_safe, resolves_safely, shown
from feeds.skumd.draft.document import PRODUCT, Document, applies_to
from feeds.skumd.markdown import Node, content_of
from feeds.skumd.report import Verdict

_EXECUTABLE = re.compile(r"<\s*(?:script|iframe|form|object|embed)\b|<\w[^<>]*\son\w+\s*=", re.I)
_KNOWLEDGE_HEADING = re.compile("fact|claim|disclosure|guidance|limitation|compatib|warning", re.I)
_BODY_PARITY = "BODY_PARITY_INVALID"

# Each distinct paragraph and list item, by its section's heading and its text outside links.
Passages = dict[tuple[str, str], Node]
Words = dict[str, list[str]]  # the tokens of each passage of a product


def _values(data: Any) -> set[str]:
    """Every text and number in the data, addresses aside."""
    found, collections = set(), [data]
    for collection in collections:
        for value in collection.values() if type(collection) is dict else collection:
            if type(value) is dict or type(value) is list:
                collections.append(value)
            else:
                found.add(value)
    return {text for text in map(str, found) if text[:8] != "https://" or " " in text}


def check_safety(document: Document, verdict: Verdict) -> None:
    body, code = document.body, "MARKDOWN_UNSAFE_CONTENT"
    for node in body.html:
        verdict.add(code, "The body has raw HTML.", line=_line(document, node))
    doubtful = (link for link in body.links if not is_plainly_safe(link.url))
    unsafe = [(body.line(link), link.url) for link in doubtful if _is_unsafe(link.url)]
    for line, url in unsafe + [found for found in body.definitions() if _is_unsafe(found[1])]:
        message = f"{shown(url)} is not an HTTPS address without credentials."
        verdict.add(code, message, line=document.body_line + line)
    verdict.heuristics.add("text that addresses a model or an agent")
    texts = {
        "front matter": " | ".join(_values(document.data)),
        "body": body.plain,
    }
    for place, text in texts.items():
        if words := heuristics.instruction_in(text):
            message = f"The {place} seems to instruct a model: {quote(words)}."
            verdict.add(code, message, heuristic=True)
    if _EXECUTABLE.search(texts["front matter"]):
        verdict.add(code, "The front matter seems to hold executable HTML.", heuristic=True)


def _is_unsafe(url: str) -> bool:
    return not resolves_safely("https://shop.example/", url) and not url.startswith("mailto:")


def check_prose(document: Document, verdict: Verdict) -> None:
    body, is_product = document.body, document.kind == PRODUCT
    verdict.heuristics |= {"the body's language", "assertions that only the body makes"}
    passages: Passages = {}
    if is_product or heuristics.commerce_state_in(" ".join(body.plain.split())):
        passages = _passages(body.blocks)
    if declared := document.data.get("content_language"):
        sample = passages or _passages(body.opening(2 * heuristics.LANGUAGE_SAMPLE).blocks)
        text = " ".join([text for _, text in sample])
        if other := heuristics.other_language(text, declared.partition("-")[0].lower()):
            message = f'The body seems to be in "{other}", not {quote(declared)}.'
            verdict.add("CONTENT_LANGUAGE_INVALID", message, "/content_language", heuristic=True)
    words = {text: heuristics.tokens(text) for _, text in passages} if is_product else {}
    _check_body(document, passages, words, verdict)
    if is_product:
        _check_statements(document, words, verdict)


def _line(document: Document, node: Node) -> int:
    return document.body_line + document.body.line(node)


def _passages(blocks: list[Node]) -> Passages:
    passages: Passages = {}
    heading = ""
    for block in blocks:
        if block.kind in ("H1", "H2"):
            heading = block.content() if block.kind == "H2" else ""
        elif block.kind[0] != "H":
            for node in block.children if block.kind == "List" else (block,):
                inner = node.children
                if len(inner) == 1 and inner[0].kind == "Paragraph":
                    inner = inner[0].children
                if text := content_of([part for part in inner if part.kind != "Link"]):
                    passages.setdefault((heading, text), node)
    return passages


def _check_body(document: Document, passages: Passages, words: Words, verdict: Verdict) -> None:
    is_product = document.kind == PRODUCT
    known = heuristics.vocabulary(_values(document.data)) if is_product and passages else set()
    has_snapshot = any("offer_snapshot" in variant for _, variant in document.variants())
    states = heuristics.commerce_states_in([text for _, text in passages])
    for (heading, text), node in passages.items():
        state = states.get(text)
        doubt = None
        if state and not (has_snapshot and _repeats_snapshots(text, state, known)):
            # A link to a policy may say what that policy says.
            if "polic" not in heading.lower():
                doubt = f"seems to state a current offer, {quote(state)}"
        elif is_product and not state and _is_new(words[text], heading, known):
            doubt = f"seems to assert what the front matter does not: {quote(text)}"
        if doubt:
            verdict.add(
                _BODY_PARITY, f"The body {doubt}.", line=_line(document, node), heuristic=True
            )


def _repeats_snapshots(text: str, state: str, known: set[str]) -> bool:
    if not any(char.isdigit() for char in state):
        return known.issuperset(heuristics.tokens(state))
    amounts = [re.sub("[.,]", "", word) for word in heuristics.tokens(text) if word[0].isdigit()]
    return any(not known.isdisjoint((amount.lstrip("0"), f"{amount}00")) for amount in amounts)


def _is_new(words: list[str], heading: str, known: set[str]) -> bool:
    """A measurement that the data lacks, or a knowledge entry mostly in words that it lacks."""
    if (places := heuristics.measurements(words)) and any(words[n] not in known for n in places):
        return True
    if len(words) < 2 or not _KNOWLEDGE_HEADING.search(heading):
        return False
    telling = [word for word in words if len(word) > 3]
    unknown = sum(word not in known for word in telling)
    return unknown >= max(2, 0.6 * len(telling))


def _check_statements(document: Document, passages: Words, verdict: Verdict) -> None:
    verdict.heuristics |= {"prices, stock and promotions in knowledge", "statements that conflict"}
    stated: list[tuple[str, str, set[str]]] = []  # the path, the text and the variants meant
    whole = document.data["product"]["id"]
    entries = list(document.knowledge())
    texts = [entry.get("statement") or entry.get("note", "") for _, _, entry in entries]
    states = heuristics.commerce_states_in(texts)
    for (path, collection, entry), text in zip(entries, texts, strict=True):
        if words := states.get(text):
            message = f"{quote(words)} seems to be a price, stock or a promotion."
            verdict.add("KNOWLEDGE_DYNAMIC_STATE_FORBIDDEN", message, path, heuristic=True)
        if collection != "compatibility":
            scope = set(applies_to(entry))
            stated.append((path, text, set() if whole in scope else scope))
    repeated = {text for _, text, _ in stated}
    may_conflict = heuristics.conflict_filter(repeated)
    stated += [
        ("/", text, set())
        for text, tokens in passages.items()
        if text not in repeated and may_conflict(tokens)
    ]
    for first, second in heuristics.contradictions(text for _, text, _ in stated):
        (_, one, scope), (path, other, other_scope) = stated[first], stated[second]
        # The body cannot say which variant it means, so it is held only to unscoped statements.
        overlap = scope & other_scope or not scope or (not other_scope and path != "/")
        if overlap and stated[first][0] != "/":
            message = f"{quote(one)} seems to conflict with {quote(other)}."
            verdict.add("KNOWLEDGE_CONFLICT", message, path, heuristic=True)
