"""From a domain to its document: DNS first, and the domain itself only if DNS names no host."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, NamedTuple

import dns.exception
import dns.name
import dns.resolver
from dns.nameserver import Do53Nameserver

from feeds.http.addresses import Address
from feeds.http.client import Client, Limits
from feeds.http.response import Response
from feeds.problems import FeedError
from feeds.prodid.documents import DOCUMENT_PATH, MAX_DOCUMENT_BYTES, Document, read_document
from feeds.prodid.txt_record import MalformedRecord, delegated_host
from feeds.prodid.validation import Invalid

DNS_TXT, WELL_KNOWN = "dns-txt", "well-known"
DNS_SECONDS = 5.0
DOCUMENT_LIMITS = Limits(seconds=30, body_bytes=MAX_DOCUMENT_BYTES, redirects=1)
_JSON = re.compile(r"\s*application/(?:[\w.+-]+\+)?json\s*(?:;|$)", re.IGNORECASE)
_ECHOED = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}
# These would end the same way however often we tried.
_DEFINITE_CODES = ("redirect_refused", "address_invalid", "address_not_https", "address_private")


class Route(NamedTuple):
    host: str
    via: str

    @property
    def url(self) -> str:
        return f"https://{self.host}{DOCUMENT_PATH}"


class NotDiscovered(Exception):
    """A definite negative, or else a transport failure. `route` is None if DNS gave none."""

    def __init__(
        self, message: str, definite: bool, route: Route | None = None, status: int | None = None
    ) -> None:
        super().__init__(message)
        self.definite, self.route, self.status = definite, route, status


class Copy(NamedTuple):
    """A document as it was served, kept so that the next request can be conditional."""

    url: str
    content: str
    validators: dict[str, str]


class Found(NamedTuple):
    route: Route
    status: int
    document: Document
    copy: Copy


def validators_of(response: Response) -> dict[str, str]:
    """The headers that make the next request conditional."""
    given = ((asked, response.headers.get(held, "")) for held, asked in _ECHOED.items())
    return {asked: value for asked, value in given if 0 < len(value) < 500 and value.isprintable()}


@dataclass(frozen=True)
class Discovery:
    client: Client
    nameservers: Sequence[tuple[str, int]] = ()  # none: the system's

    def route_to(self, domain: str) -> Route:
        try:
            host = delegated_host(txt.strings for txt in self._ask(f"_prodid.{domain}", "TXT"))
        except MalformedRecord as error:
            raise NotDiscovered(str(error), definite=True) from None
        return Route(host, DNS_TXT) if host else Route(domain, WELL_KNOWN)

    def document_for(self, domain: str, route: Route, now: datetime, kept: Copy | None) -> Found:
        """The document at the end of the route, if it speaks for the domain."""
        found = self.fetch(route, now, kept, may_move=route.host == domain)
        stated = found.document.domain
        if (stated or route.host) != domain:
            names = f"speaks for {stated}" if stated else "names no domain"
            message = f"The document at {route.host} {names}. It must name {domain}."
            raise NotDiscovered(message, True, route, found.status)
        return found

    def fetch(self, route: Route, now: datetime, kept: Copy | None, may_move: bool) -> Found:
        def to_www(_: Address, there: Address) -> bool:
            return may_move and there.url == f"https://www.{route.host}{DOCUMENT_PATH}"

        kept = kept if kept and kept.url == route.url else None
        headers = {"Accept": "application/json", **(kept.validators if kept else {})}
        try:
            response = replace(self.client, allow_http=False).get(
                route.url, limits=DOCUMENT_LIMITS, headers=headers, may_redirect=to_www
            )
        except FeedError as error:
            raise NotDiscovered(str(error), self._is_definite(error, route), route) from None
        status = response.status
        try:
            if status == 304 and kept and kept.validators:
                content, validators = kept.content.encode(), kept.validators
            elif status != 200:
                definite = status < 500 and status not in (408, 429)
                raise NotDiscovered(str(response.status_error()), definite, route, status)
            elif not _JSON.match(response.headers.get("Content-Type", "")):
                raise Invalid("It is not served as application/json.")
            else:
                content, validators = response.body, validators_of(response)
            document = read_document(content, now, {route.host, response.address.host})
        except Invalid as error:
            raise NotDiscovered(f"The document is refused. {error}", True, route, status) from None
        return Found(route, status, document, Copy(route.url, content.decode(), validators))

    def _is_definite(self, error: FeedError, route: Route) -> bool:
        if error.problem.code != "host_not_found":
            return error.problem.code in _DEFINITE_CODES
        # The system's resolver fails alike for a name that is gone and a server that is down.
        try:
            return not (self._ask(route.host, "A") or self._ask(route.host, "AAAA"))
        except NotDiscovered:
            return False

    def _ask(self, name: str, record_type: str) -> list[Any]:
        try:
            resolver = dns.resolver.Resolver(configure=not self.nameservers)
            if self.nameservers:
                resolver.nameservers = [Do53Nameserver(*server) for server in self.nameservers]
            return list(resolver.resolve(f"{name}.", record_type, lifetime=DNS_SECONDS))
        except (dns.resolver.NXDOMAIN, dns.resolver.NoAnswer, dns.name.NameTooLong):
            return []
        except dns.exception.DNSException:
            raise NotDiscovered(f"DNS gave no answer for {name}.", definite=False) from None
