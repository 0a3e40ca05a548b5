"""Where a request comes from."""

from collections.abc import Sequence
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

from flask import request

from app.web.current import runtime

Address = IPv4Address | IPv6Address
UNKNOWN = "unknown"


def client_address() -> str:
    """The client's IPv4 address, or its IPv6 /64, since one subscriber has a whole /64."""
    return address_behind(
        request.environ.get("REMOTE_ADDR", ""),
        request.environ.get("HTTP_X_FORWARDED_FOR", ""),
        runtime().settings.trusted_proxies,
    )


def address_behind(peer: str, forwarded: str, proxies: Sequence[IPv4Network | IPv6Network]) -> str:
    # Each proxy appends its own peer, so whatever is left of the first stranger is hearsay.
    address, hops = _parse(peer), forwarded.split(",")
    if address is None:
        return UNKNOWN
    while hops and any(address in proxy for proxy in proxies) and (hop := _parse(hops.pop())):
        address = hop
    if address.version == 6:
        return str(IPv6Network((int(address), 64), strict=False))
    return str(address)


def _parse(hop: str) -> Address | None:
    """An address as servers and proxies write it, some of them with a port."""
    host = hop.strip()
    if host.startswith("["):
        host = host[1:].partition("]")[0]
    elif host.count(":") == 1:
        host = host.partition(":")[0]
    try:
        address = ip_address(host)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address
