"""The safe subset of YAML 1.2. It is built from parser events, so nothing is ever expanded.

Only LibYAML's parser is used. PyYAML's constructors would give scalars their YAML 1.1 types.
"""

import math
import re
from collections.abc import Iterable
from typing import Any

import yaml
from yaml import CBaseLoader, ScalarEvent, YAMLError

from feeds.problems import quote

MAX_DEPTH = 32
MAX_COLLECTION = 20_000
MAX_VALUES = 75_000
_DEPTH_LIMIT = f"{MAX_DEPTH} levels of nesting"
_SIZE_LIMIT = f"{MAX_COLLECTION:,} entries in one place or {MAX_VALUES:,} in all"
_MAX_DIGITS = 100

# The core schema of YAML 1.2: `no`, `12:30` and `2026-08-01` are text.
_WORDS = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_NUMBER = re.compile(
    r"(?P<decimal>[-+]?[0-9]+)|(?P<based>0o[0-7]+|0x[0-9a-fA-F]+)"
    r"|(?P<real>[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?)"
    r"|[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN)"
)
_OPENERS = {yaml.MappingStartEvent: dict, yaml.SequenceStartEvent: list}
_CLOSERS = (yaml.MappingEndEvent, yaml.SequenceEndEvent)


class YamlFault(Exception):
    def __init__(self, code: str, message: str, mark: Any = None) -> None:
        super().__init__(message)
        self.code = code
        self.line: int | None = mark and mark.line + 1


def load(text: str) -> dict[str, Any]:
    try:
        data = _build(iter(CBaseLoader(text).get_event, None))
    except (YAMLError, UnicodeError) as error:
        problem = getattr(error, "problem", None) or "it has a character that YAML does not allow"
        mark = getattr(error, "problem_mark", None)
        if "nesting depth" in problem:  # the scanner reads ahead, and has a limit of its own
            raise _over(_DEPTH_LIMIT, mark) from error
        raise YamlFault(
            "YAML_SYNTAX_INVALID", f"The YAML is not valid: {problem}.", mark
        ) from error
    if len(data) != 1 or type(data[0]) is not dict:
        raise YamlFault("YAML_SYNTAX_INVALID", "The front matter is not one mapping.")
    return data[0]


def _build(events: Iterable[Any]) -> list[Any]:
    documents: list[Any] = []
    current: Any = documents
    above: list[Any] = []
    key: str | None = None
    values = 0
    for event in events:
        kind = type(event)
        if kind is ScalarEvent:
            value = event.value
            if not event.style and (value in _WORDS or value[0] in "0123456789+-."):
                value = _typed(event)
        elif kind in _OPENERS:
            value = _OPENERS[kind]()
        elif kind in _CLOSERS:
            current = above.pop()
            continue
        elif kind is yaml.AliasEvent:
            raise _unsafe("an alias", event)
        else:
            continue
        if event.anchor or event.tag:
            raise _unsafe("an anchor" if event.anchor else "a tag", event)
        if key is not None:
            current[key], key = value, None
        elif type(current) is list:
            current.append(value)
        elif type(value) is str and value not in current and value != "<<":
            key = value
            continue
        else:
            raise _bad_key(value, event)
        values += 1
        if values > MAX_VALUES or len(current) > MAX_COLLECTION:
            raise _over(_SIZE_LIMIT, event.start_mark)
        if kind is not ScalarEvent:
            if len(above) == MAX_DEPTH:
                raise _over(_DEPTH_LIMIT, event.start_mark)
            above.append(current)
            current = value
    return documents


def _typed(event: Any) -> Any:
    text = event.value
    if text in _WORDS:
        return _WORDS[text]
    if text.isascii() and text.isdigit() and len(text) <= _MAX_DIGITS:  # by far the most usual
        return int(text)
    match = _NUMBER.fullmatch(text)
    if match is None:
        return text
    if match.lastgroup in ("decimal", "based") and len(text) <= _MAX_DIGITS:
        return int(text, 0 if match["based"] else 10)
    if match["real"] and math.isfinite(number := float(text)):
        return number
    raise _unsafe("a number that JSON cannot hold", event)


def _bad_key(key: Any, event: Any) -> YamlFault:
    if key == "<<" or type(key) is not str:
        return _unsafe("a merge key" if key == "<<" else "a key that is not text", event)
    return YamlFault("YAML_DUPLICATE_KEY", f"The key {quote(key)} is repeated.", event.start_mark)


def _unsafe(feature: str, event: Any) -> YamlFault:
    return YamlFault("YAML_UNSAFE_FEATURE", f"The YAML has {feature}.", event.start_mark)


def _over(limit: str, mark: Any) -> YamlFault:
    return YamlFault("YAML_LIMIT_EXCEEDED", f"The YAML has over {limit}.", mark)
