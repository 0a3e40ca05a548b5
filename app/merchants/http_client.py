"""The HTTP client as this installation's settings allow it."""

from app.settings import Settings
from feeds.http.client import Client


def http_client(settings: Settings) -> Client:
    return Client(settings.feed_allow_http, settings.feed_allow_private_hosts, settings.base_url)
