"""Sites on loopback HTTPS, under a certificate authority that the guarded client trusts."""

import ssl
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import trustme

from tests.support.skumd import MARKDOWN, draft, manifest, product, sitemap


@dataclass
class Site:
    url: str = ""
    pages: dict = field(default_factory=dict)
    requested: list = field(default_factory=list)

    def put(self, path, body="", media_type=None, status=200, **headers):
        """A dict is a draft document's front matter."""
        body = draft(body) if isinstance(body, dict) else body
        usual = {"md": MARKDOWN, "xml": "application/xml", "json": "application/json"}
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        headers["Content-Type"] = media_type or usual.get(path.rpartition(".")[2], "text/html")
        self.pages[path] = status, headers, body.encode() if isinstance(body, str) else body

    def put_draft_shop(self, *products, root=None):
        products = products or [product(self.url)]
        self.put("/sku.md", root or manifest(self.url))
        self.put("/sku.xml", sitemap(*(one["canonical"] for one in products)))
        for one in products:
            self.put(one["canonical"].removeprefix(self.url), one)


@pytest.fixture(scope="session")
def loopback_authority(tmp_path_factory):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    path = tmp_path_factory.mktemp("authority") / "ca.pem"
    authority.cert_pem.write_to_path(path)
    return path, context


@pytest.fixture
def loopback_tls(loopback_authority, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(loopback_authority[0]))
    return loopback_authority[1]


@pytest.fixture
def skumd_site(loopback_tls):
    site = Site()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            site.requested.append(self.path)
            status, headers, body = site.pages.get(self.path, (404, {}, b""))
            self.send_response(status)
            for header in (headers | {"Content-Length": len(body)}).items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = loopback_tls.wrap_socket(server.socket, server_side=True)
        server.socket.listen(64)
        server.handle_error = lambda *_: None  # a reader hangs up on what it need not read
        site.url = f"https://127.0.0.1:{server.server_port}"
        site.put("/manual", "<html>The manual</html>")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield site
        server.shutdown()
