"""The safe subset of YAML 1.2, read with yaml-rs.

That library expands aliases and drops tags without a word, and takes a few YAML 1.1 spellings for
numbers. So a mark is put in at each such place. It is an error where a node begins, and plain text
inside a scalar, from where it is taken out again.
"""

import math
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

import msgspec

from feeds.problems import quote
from feeds.skumd.draft.yaml_library import yaml_rs

MAX_DEPTH = 32
MAX_COLLECTION = 20_000
MAX_VALUES = 75_000
_DEPTH_LIMIT = f"{MAX_DEPTH} levels of nesting"
_SIZE_LIMIT = f"{MAX_COLLECTION:,} entries in one place or {MAX_VALUES:,} in all"

_MARK = "`\uffff"  # YAML lets no node begin with the first, and no document hold the second
_FEATURES = {"&": "an anchor", "*": "an alias", "!": "a tag"}
_FORBIDDEN = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]")
# 1_000, 0b11 and -0x1 are text in YAML 1.2. So, for us, is a number that is slow to convert.
_NO_NUMBERS = (
    re.compile(
        r"[0-9](?<![\w\\/].)(?<!\w[.+-].)"  # only the first digit of what may be a number
        r"(?=[0-9A-Za-z.+-]{0,100}+[\w.+-]|[bBXO]|(?<=[-+]0)[xo])"
    ),
    re.compile(r"_(?<![^\W_].)(?=\.?[0-9])"),
)
_TAB_AFTER_KEY = re.compile(r"^([ -]*\w+:)\t", re.MULTILINE)  # valid, but the library refuses it
# The library recurses into blocks without a limit, so far deeper ones would overflow its stack.
_DEEPLY_INDENTED = re.compile(r"\n(?=[ \t?:-]{400})(?:[?:-]?[ \t]){200}")
_PLACE = re.compile(r"YAML parse error at line (\d+), column (\d+)")
_REPEATED = "duplicate mapping key: "


class YamlFault(Exception):
    def __init__(self, code: str, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.code, self.line = code, line


def load(text: str) -> dict[str, Any]:
    if deep := _DEEPLY_INDENTED.search(f"\n{text}"):
        raise _over(_DEPTH_LIMIT, text.count("\n", 0, deep.start()) + 1)
    if forbidden := _FORBIDDEN.search(text):
        line = text.count("\n", 0, forbidden.start()) + 1
        raise _invalid("it has a character that YAML does not allow", line)
    if sum(map(text.count, (",", ": ", "- "))) > 3 * MAX_VALUES:  # a value needs two at most
        raise _over(_SIZE_LIMIT)
    marked = _marked(text)
    try:
        data = yaml_rs.loads(marked, parse_datetime=False)
    except yaml_rs.YAMLDecodeError as error:
        raise _explained(str(error), marked) from error
    except TypeError as error:
        raise _unsafe("a key that is not text") from error
    if type(data) is not dict:
        raise YamlFault("YAML_SYNTAX_INVALID", "The front matter is not one mapping.")
    _check_structure(data)
    if _MARK not in marked:
        return data
    return msgspec.json.decode(msgspec.json.encode(data).replace(_MARK.encode(), b""))


def _marked(text: str) -> str:
    if ":\t" in text:
        text = _TAB_AFTER_KEY.sub(r"\1 ", text)
    for pattern in _NO_NUMBERS:
        text = pattern.sub(lambda found: found[0] + _MARK, text)
    for indicator in _FEATURES:
        text = text.replace(indicator, _MARK + indicator)
    return text.replace(f"{_MARK}& ", "& ")  # common in prose, and no anchor is without a name


def _levels(data: Any) -> Iterator[tuple[list[Any], list[Any]]]:
    """For each depth, its collections and all of their values."""
    collections = [data]
    while collections:
        values = list(
            chain.from_iterable([c.values() if type(c) is dict else c for c in collections])
        )
        yield collections, values
        collections = _of_type(values, dict, list)


def _of_type(values: list[Any], *types: type) -> list[Any]:
    if set(map(type, values)).isdisjoint(types):  # as mostly, and quick to see
        return []
    return [value for value in values if type(value) in types]


def _check_structure(data: dict[Any, Any]) -> None:
    count = 0
    for depth, (collections, values) in enumerate(_levels(data)):
        count += len(values)
        if depth == MAX_DEPTH:
            raise _over(_DEPTH_LIMIT)
        if count > MAX_VALUES or max(map(len, collections)) > MAX_COLLECTION:
            raise _over(_SIZE_LIMIT)
        keys = set(chain.from_iterable([c for c in collections if type(c) is dict]))
        if "<<" in keys:
            raise _unsafe("a merge key, <<")
        if odd := [str(key) for key in keys if type(key) is not str]:
            raise _unsafe(f"a key that is not text, {quote(min(odd).replace(_MARK, ''))}")
        if not all(map(math.isfinite, _of_type(values, float))):
            raise _unsafe("a number that JSON cannot hold")


def _explained(message: str, marked: str) -> YamlFault:
    if message.startswith(_REPEATED):
        key = message.removeprefix(_REPEATED).strip("'\"").replace("`\\uffff", _MARK)
        line = _line_of_repeat(key, marked)
        message = f"The key {quote(key.replace(_MARK, ''))} is repeated."
        return YamlFault("YAML_DUPLICATE_KEY", message, line)
    problem = message.rpartition("\n")[2]
    if not (place := _PLACE.match(message)):
        return _invalid(problem)
    line, column = map(int, place.groups())
    there = "".join(marked.split("\n", line)[line - 1 : line])[column - 1 :]
    if there.startswith(_MARK) and (feature := _FEATURES.get(there[len(_MARK) :][:1])):
        return _unsafe(feature, line)
    return _over(_DEPTH_LIMIT, line) if "recursion limit" in problem else _invalid(problem, line)


def _line_of_repeat(key: str, marked: str) -> int | None:
    """The library names only the key. So each use of it gets its place added, and is read again."""
    stem = key + _MARK
    use = re.compile(rf"""{re.escape(key)}(?=["']?[ \t]*:)""")
    numbered = use.sub(lambda found: f"{stem}{found.start()}", marked)
    try:
        data = yaml_rs.loads(
            numbered, parse_datetime=False, duplicate_key_policy=yaml_rs.DuplicateKeyPolicy.LastWins
        )
    except (yaml_rs.YAMLDecodeError, TypeError):
        return None
    collections = chain.from_iterable(collections for collections, _ in _levels(data))
    for mapping in (each for each in collections if type(each) is dict):
        uses = [name.removeprefix(stem) for name in map(str, mapping) if name.startswith(stem)]
        if len(places := [int(use) for use in uses if use.isdecimal() and len(use) < 9]) > 1:
            return marked.count("\n", 0, places[1]) + 1
    return None


def _invalid(problem: str, line: int | None = None) -> YamlFault:
    shown = "".join(filter(str.isprintable, problem))
    return YamlFault("YAML_SYNTAX_INVALID", f"The YAML is not valid: {shown}.", line)


def _unsafe(feature: str, line: int | None = None) -> YamlFault:
    return YamlFault("YAML_UNSAFE_FEATURE", f"The YAML has {feature}.", line)


def _over(limit: str, line: int | None = None) -> YamlFault:
    return YamlFault("YAML_LIMIT_EXCEEDED", f"The YAML has over {limit}.", line)
