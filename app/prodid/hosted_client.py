"""The client of a crawl. Our own sites it reads from the database, not through the internet."""

import gzip
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from app.database.connection import Database
from app.prodid.hosting import FEED_PATH, document_of, is_hosted, packed_feed, served_site
from app.runtime import Runtime
from feeds.http.client import Client
from feeds.http.response import Response
from feeds.prodid.documents import DOCUMENT_PATH


@dataclass(frozen=True, kw_only=True)
class _IndexClient(Client):
    db: Database

    def get(self, url: str, to: Path | None = None, **options: Any) -> Response:
        address = self.check(url)
        with self.db.reading() as connection:
            if site := served_site(connection, address.host):
                if address.target == DOCUMENT_PATH:
                    headers = {"Content-Type": "application/json"}
                    return Response(200, address, headers, body=document_of(site))
                if address.target == FEED_PATH and to:
                    etag = f'"{site.feed_hash}"'
                    if options["headers"].get("If-None-Match") == etag:
                        return Response(304, address, {})
                    to.write_bytes(gzip.decompress(packed_feed(connection, site)))
                    return Response(200, address, {"ETag": etag})
            if is_hosted(connection, address.host):
                return Response(404, address, {})
        return super().get(url, to, **options)


def index_client(runtime: Runtime) -> Client:
    settings = runtime.settings
    return _IndexClient(False, settings.feed_allow_private_hosts, settings.base_url, db=runtime.db)
