"""Web addresses as we request them, and which network addresses are public."""

from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import urljoin

from urllib3.util import parse_url

from feeds.limits import MAX_URL_LENGTH
from feeds.problems import FeedError, refusal

_PORTS = {"http": 80, "https": 443}
_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Older Pythons call these global: protocol assignments, 6to4 relays, Teredo, 6to4, documentation.
_SPECIAL = [
    ip_network(network)
    for network in ("192.0.0.0/24", "192.88.99.0/24", "2001::/23", "2002::/16", "3fff::/20")
]


@dataclass(frozen=True)
class Address:
    """A normalised URL, without any user, password or fragment."""

    scheme: str
    host: str  # an IPv6 address keeps its brackets
    port: int
    target: str  # the path and the query

    @property
    def authority(self) -> str:
        return self.host if self.port == _PORTS[self.scheme] else f"{self.host}:{self.port}"

    @property
    def origin(self) -> str:
        return f"{self.scheme}://{self.authority}"

    @property
    def url(self) -> str:
        return self.origin + self.target


def parse_address(url: str, base: str = "") -> Address:
    try:
        parts = parse_url(urljoin(base, url.strip()) if base else url.strip())
        host = parts.host or ""
        host.encode("idna")  # refuses empty and overlong labels
    except ValueError:
        raise _invalid() from None
    if parts.scheme not in _PORTS or not host or parts.port == 0 or len(url) > MAX_URL_LENGTH:
        raise _invalid()
    if " " in host or not host.isprintable():
        raise _invalid()
    return Address(parts.scheme, host, parts.port or _PORTS[parts.scheme], parts.request_uri)


def is_public(text: str) -> bool:
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        if address in _NAT64:  # how a host without IPv4 reaches IPv4 servers
            address = IPv4Address(address.packed[-4:])
        elif address not in _GLOBAL_UNICAST:
            return False
    special = address.is_multicast or any(address in network for network in _SPECIAL)
    return address.is_global and not special


def _invalid() -> FeedError:
    # The text stays out of the message: it may hold a password or a token.
    return refusal("address_invalid", "The address is not a whole http:// or https:// address.")
