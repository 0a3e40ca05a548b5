"""A merchant's own site on loopback, for tests that act as that merchant."""

import json
import threading

import pytest
from sqlalchemy import select
from werkzeug import Request, Response
from werkzeug.serving import make_server

from app.jobs.lanes import run_due_work
from app.merchants.api_tokens import SCOPES, create_token
from app.merchants.tables import feeds
from tests.support.catalogue import feed_document


class OwnShop:
    """Serves `items` as a feed, and hands POSTs to `answer`."""

    def __init__(self):
        self.slug, self.items, self.envelope = "acme", [], {}
        self.demands = {}  # headers without which the feed answers 401
        self.answer = lambda request: Response(status=404)
        self.posts = []

    def serve(self, request):
        if request.method == "POST":
            self.posts.append((request.headers, request.get_data()))
            return self.answer(request)
        if any(request.headers.get(name) != value for name, value in self.demands.items()):
            return Response(status=401)
        document = feed_document(self.slug, self.items, **self.envelope)
        return Response(json.dumps(document), mimetype="application/json")


@pytest.fixture
def own_shop():
    shop = OwnShop()
    server = make_server("127.0.0.1", 0, Request.application(shop.serve), threaded=True)
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    shop.origin = f"http://127.0.0.1:{server.server_port}"
    shop.feed_url = f"{shop.origin}/feed.json"
    yield shop
    server.shutdown()


def add_feed(runtime, merchant_client, shop, items, **form):
    """Register the shop's feed in the portal, let it be pulled, and return its id."""
    shop.items = items
    response = merchant_client.post("/portal/feeds/new", data={"url": shop.feed_url} | form)
    assert response.status_code == 303, response.text
    run_due_work(runtime)
    with runtime.db.reading() as connection:
        return connection.scalar(select(feeds.c.id).where(feeds.c.url == shop.feed_url))


def api_client(web_app, merchant_id, scopes=SCOPES):
    runtime = web_app.extensions["pricefold"]
    with runtime.db.writing() as connection:
        token = create_token(connection, merchant_id, "Tests", scopes, "tests", runtime.now())
    client = web_app.test_client()
    client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {token}"
    return client
