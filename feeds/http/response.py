"""What a server answered, and what its headers mean."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from http.client import responses

from feeds.http.addresses import Address
from feeds.problems import FeedError, refusal

MAX_POSTPONEMENT = timedelta(hours=24)
_MAX_AGE = re.compile(r'(?:^|[,\s])max-age\s*=\s*"?([0-9]+)', re.IGNORECASE)
_STATUS_CAUSES = {
    401: "access_denied",
    403: "access_denied",
    404: "not_found",
    410: "not_found",
    429: "rate_limited",
}


@dataclass
class Response:
    status: int
    address: Address  # after redirects
    headers: Mapping[str, str]  # names in any case
    credentials_withheld: bool = False
    wire_bytes: int = 0
    body_bytes: int = 0
    body_hash: str = ""
    body: bytes = field(default=b"", repr=False)  # empty if it went to a file

    @property
    def url(self) -> str:
        return self.address.url

    @property
    def last_modified(self) -> datetime | None:
        return http_date(self.headers.get("Last-Modified"))

    @property
    def max_age(self) -> timedelta:
        found = _MAX_AGE.search(self.headers.get("Cache-Control", ""))
        return _postponement(found[1]) if found else timedelta()

    def retry_after(self, now: datetime) -> timedelta:
        value = self.headers.get("Retry-After", "").strip()
        if value.isascii() and value.isdigit():
            return _postponement(value)
        return max(timedelta(), min((http_date(value) or now) - now, MAX_POSTPONEMENT))

    def status_error(self) -> FeedError:
        """The error to raise if this status is not one that the caller can use."""
        usual = "server_error" if self.status >= 500 else "status_unexpected"
        status = f"{self.status} {responses.get(self.status, '')}".strip()
        message = f"{self.address.authority} answered HTTP {status}."
        if self.credentials_withheld and self.status in (401, 403):
            message += " It got no credentials, since they go to the registered origin only."
        return refusal(_STATUS_CAUSES.get(self.status, usual), message)


def http_date(value: str | None) -> datetime | None:
    try:
        moment = parsedate_to_datetime(value or "")
    except (ValueError, OverflowError):
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _postponement(digits: str) -> timedelta:
    return timedelta(seconds=min(float(digits), MAX_POSTPONEMENT.total_seconds()))
