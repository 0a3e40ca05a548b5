"""The names that sources and their hosts go by."""

import re

_LABEL = "[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?"
# The last label starts with a letter, which rules out an IP address.
_HOSTNAME = re.compile(rf"(?:{_LABEL}\.)+(?=[a-z]){_LABEL}")
_LONGEST = 253


def hostname(text: str) -> str | None:
    """In lower case and without a closing dot, or None for anything but a plain DNS name."""
    name = text.lower().removesuffix(".")
    return name if text.isascii() and len(name) <= _LONGEST and _HOSTNAME.fullmatch(name) else None


def is_label(text: str) -> bool:
    return re.fullmatch(_LABEL, text) is not None
