"""The rules for addresses that both versions share."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import filterfalse
from urllib.parse import urljoin, urlsplit

ROOT_PATH = "/sku.md"

# Parsers disagree about blanks and backslashes, so an address that has one has no single meaning.
_REST = r"[^\\\s<>\x00-\x1f\x7f-\x9f]*"
_ABSOLUTE = re.compile(rf"(https?://[^/?#@\\\s<>]+)(?:[/?#]{_REST})?", re.IGNORECASE)
_NORMAL_ORIGIN = re.compile(r"https://(?:[a-z0-9-]{1,63}+\.)*+[a-z0-9]{1,63}")
_PORT = re.compile(r":\d+$")
_LONG_LABEL = re.compile(r"[^./:]{64}")  # no host has one, and IDNA takes quadratic time to say so
_HOST = re.compile(r"[\w.-]+|[0-9a-f:.]+")
# Resolving is slow, and one match settles most links: a path, or an ordinary HTTPS address.
_PLAIN = re.compile(
    rf"(?:/(?!/)|(?i:https:)?//(?:[\w-]{{1,63}}+\.)*+\w{{1,63}}(?::[0-9]{{1,4}})?(?![^/?#])"
    rf"|(?!//|[^/?#:]*:)){_REST}"
)
_DEFAULT_PORTS = {"https": 443, "http": 80}


def origin_of(url: str) -> str | None:
    """None for anything but an absolute web address with no credentials."""
    match = _ABSOLUTE.fullmatch(url)
    return _normal_origin(match[1]) if match else None


@lru_cache(maxsize=1024)
def _normal_origin(start: str) -> str | None:
    if _NORMAL_ORIGIN.fullmatch(start):
        return start
    if _LONG_LABEL.search(start):
        return None
    try:
        parts = urlsplit(start)
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        return None
    if not _HOST.fullmatch(host):
        return None
    host = f"[{host}]" if ":" in host else host
    usual = port is None or port == _DEFAULT_PORTS[parts.scheme]
    return f"{parts.scheme}://{host}" + ("" if usual else f":{port}")


def is_safe(url: str, allow_http: bool = False) -> bool:
    origin = origin_of(url)
    return origin is not None and (allow_http or origin.startswith("https:"))


def is_bare(url: str) -> bool:
    """Whether it has no query and no fragment, not even an empty one."""
    return "?" not in url and "#" not in url


def normal(url: str) -> str:
    """For comparing: the host's case and a default port make no other address."""
    match = _ABSOLUTE.fullmatch(url)
    origin = match and _normal_origin(match[1])
    return origin + (url[match.end(1) :] or "/") if match and origin else url


def is_root(url: str) -> bool:
    return normal(url) == f"{origin_of(url)}{ROOT_PATH}"


def root_if_bare(url: str) -> str:
    """A site's bare address stands for its catalogue."""
    origin = origin_of(url)
    return f"{origin}{ROOT_PATH}" if normal(url) == f"{origin}/" else url


def resolve(base: str, reference: str) -> str:
    """The absolute address, or the reference as it is where it cannot be resolved."""
    if reference[:8].lower().startswith(("https:", "http:", "///")):  # browsers see a host there
        return reference
    try:
        return urljoin(base, reference)
    except ValueError:
        return reference


def unsafe_among(references: Iterable[str], allow_http: bool = False) -> Iterator[str]:
    """Those that lead from a safe address to one that is not."""
    for reference in filterfalse(_PLAIN.fullmatch, references):
        if not is_safe(resolve("https://shop.example/", reference), allow_http):
            yield reference


@lru_cache(maxsize=1024)
def same_owner(origin: str, other: str) -> bool:
    """Whether one host is the other or lies below it, `www.` aside."""
    one, two = _site(origin), _site(other)
    return one.endswith(two) or two.endswith(one)


def _site(origin: str) -> str:
    return "." + _PORT.sub("", origin.partition("//")[2]).removeprefix("www.")


def shown(url: str) -> str:
    """An address as a message may show it: short, printable and without a password."""
    text = re.sub(r"//[^/?#]*@", "//…@", url)
    return "".join(char if char.isprintable() else " " for char in text[:200])


def is_catalogue_address(url: str) -> bool:
    """Whether a feed at this address is a SKU.md catalogue, to be crawled."""
    return url.partition("?")[0].partition("#")[0].lower().endswith(ROOT_PATH)
