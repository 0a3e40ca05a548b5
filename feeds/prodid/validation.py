"""Decodes JSON and holds it against one of our two schemas."""

from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

import jsonschema_rs
import msgspec

_decode = msgspec.json.Decoder().decode
_LONGEST_MESSAGE = 200


class Invalid(Exception):
    """The message says what is wrong, and where in the value."""


class Schema:
    def __init__(self, name: str) -> None:
        self._schema = _decode(Path(__file__).with_name(f"{name}.schema.json").read_bytes())
        self._validator = jsonschema_rs.validator_for(self._schema, validate_formats=True)

    def read(self, content: bytes) -> dict[str, Any]:
        try:
            value = _decode(content)
            if not self._validator.is_valid(value):
                raise Invalid(self._explain(next(self._validator.iter_errors(value))))
        except UnicodeError:
            raise Invalid("This is not UTF-8 text.") from None
        except (msgspec.DecodeError, ValueError, RecursionError) as error:
            cause = str(error).removeprefix("JSON is malformed: ")
            raise Invalid(f"This is not valid JSON: {cause}.") from None
        # An escaped backslash before "u0000" is no NUL.
        if b"\\u0000" in content and b"\\u0000" in content.replace(b"\\\\", b""):
            raise Invalid("Text may not hold a NUL character.")
        return value

    def _explain(self, error: jsonschema_rs.ValidationError) -> str:
        *to_rule, keyword = error.schema_path
        message = error.message
        if keyword in ("pattern", "format"):
            wanted = reduce(getitem, to_rule, self._schema)["description"]
            verb = " does not match " if keyword == "pattern" else " is not a "
            message = f"{message.rpartition(verb)[0]} is not {wanted}"
        if len(message) > _LONGEST_MESSAGE:
            message = f"{message[:60]}…{message[-120:]}"
        place = ".".join(map(str, error.instance_path))[:100]
        sentence = f"{place}: {message}." if place else f"{message}."
        return "".join(char if char.isprintable() else "\ufffd" for char in sentence)
