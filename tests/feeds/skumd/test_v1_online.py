from dataclasses import replace

import pytest
from msgspec.structs import astuple

from feeds.http.client import Client
from feeds.skumd import validation
from feeds.skumd.retrieval import from_network
from feeds.skumd.sitemaps import SitemapError, read_sitemap
from tests.support.skumd import (
    NOW,
    SHOP,
    errors,
    no_fetch,
    product,
    sitemap,
    v1_catalog,
    v1_product,
)

CONTRACT, MISMATCH = "published_contract_failed", "graph_mismatch"
DECLARATION = '<link rel="alternate" type="text/markdown" title="SKU.md" href="{}">'


@pytest.fixture(autouse=True)
def shop(site):
    """One document linked directly, and one through an index and its sitemap."""
    site.put("/sku.md", v1_catalog(site.url, [f"{site.url}/a.sku.md", f"{site.url}/index.xml"]))
    site.put("/index.xml", sitemap(f"{site.url}/map.xml", index=True))
    listing(site, "b")
    site.put("/a.sku.md", v1_product(site.url))


def listing(site, *names):
    site.put("/map.xml", sitemap(*(f"{site.url}/{name}.sku.md" for name in names)))
    for name in names:
        site.put(f"/{name}.sku.md", v1_product(site.url))


def moved(site, path, to):
    site.pages.setdefault(to, site.pages[path])
    site.put(path, status=301, Location=to)


# name: (a change to the shop, the status, the codes of the errors)
CHANGES = {
    "nothing": (lambda s: None, "passed", ""),
    "plain text": (lambda s: s.put("/a.sku.md", v1_product(s.url), "text/plain"), "passed", ""),
    "a wrong type": (
        lambda s: s.put("/sku.md", v1_catalog(s.url), "text/html"),
        "failed",
        CONTRACT,
    ),
    "a missing document": (lambda s: s.pages.pop("/b.sku.md"), "failed", f"{CONTRACT} {MISMATCH}"),
    "a busy server": (lambda s: s.put("/b.sku.md", status=503), "incomplete", ""),
    "a rate-limited sitemap": (lambda s: s.put("/map.xml", status=429), "incomplete", ""),
    "a missing source": (lambda s: s.pages.pop("/manual"), "failed", CONTRACT),
    "a moved source": (lambda s: moved(s, "/manual", "/new"), "passed", ""),
    "a source that turns us away": (lambda s: s.put("/manual", status=403), "incomplete", ""),
    "a moved document": (lambda s: moved(s, "/b.sku.md", "/c.sku.md"), "passed", ""),
    "an alias": (lambda s: moved(s, "/b.sku.md", "/a.sku.md"), "failed", MISMATCH),
    "a redirect to HTTP": (
        lambda s: moved(s, "/b.sku.md", s.url.replace("https", "http")),
        "failed",
        f"{CONTRACT} {MISMATCH}",
    ),
    "listed both ways": (lambda s: listing(s, "a"), "failed", MISMATCH),
    "listed twice": (lambda s: listing(s, "b", "b"), "failed", MISMATCH),
    "a fragment": (lambda s: s.put("/map.xml", sitemap(f"{s.url}/b.sku.md#")), "failed", MISMATCH),
    "another origin": (
        lambda s: s.put("/map.xml", sitemap(s.url.replace("https", "http"))),
        "failed",
        MISMATCH,
    ),
    "an index in an index": (
        lambda s: s.put("/map.xml", sitemap(f"{s.url}/c.xml", index=True)),
        "failed",
        MISMATCH,
    ),
    "broken XML": (lambda s: s.put("/map.xml", "<urlset"), "failed", MISMATCH),
    "a wrong backlink": (
        lambda s: s.put("/b.sku.md", v1_product(s.url).replace("/sku.md)", "/map.xml)")),
        "failed",
        MISMATCH,
    ),
    "a draft document": (
        lambda s: s.put("/b.sku.md", product(s.url)),
        "failed",
        f"{MISMATCH} missing_required_content",
    ),
    "a large document": (
        lambda s: s.put("/b.sku.md", "x" * 65_537),
        "failed",
        f"{MISMATCH} resource_too_large",
    ),
}


@pytest.mark.parametrize("name", CHANGES)
def test_the_graph(site, validator, name):
    change, status, codes = CHANGES[name]
    change(site)
    report = validator("graph").check_url(site.url)
    assert (report.status, errors(report)) == (status, set(codes.split()))
    assert ("check_incomplete" in {issue.code for issue in report.issues}) == (
        status == "incomplete"
    )


def test_the_published_scope_reads_only_its_target(site, validator):
    report = validator().check_url(f"{site.url}/a.sku.md")
    assert (report.status, report.layers["graph"]) == ("passed", "not_applicable")
    assert site.requested == ["/a.sku.md", "/manual"]


def test_a_product_must_be_listed_by_its_catalogue(site, validator):
    site.put("/c.sku.md", v1_product(site.url))
    assert errors(validator("graph").check_url(f"{site.url}/c.sku.md")) == {MISMATCH}
    assert validator("graph").check_url(f"{site.url}/b.sku.md").status == "passed"


@pytest.mark.parametrize(
    ("count", "status", "coverage"),
    [(31, "passed", (31, 31, 0, True, 31)), (32, "incomplete", (32, 31, 1, False, 32))],
)
def test_the_budget_of_documents(site, validator, count, status, coverage):
    listing(site, *range(count - 1))
    report = validator("graph").check_url(site.url)
    assert (report.status, astuple(report.coverage)) == (status, coverage)


@pytest.mark.parametrize("spent", [{"resources": 3}, {"bytes": 800}])
def test_an_unread_sitemap_leaves_the_total_unknown(site, validator, monkeypatch, spent):
    monkeypatch.setattr(validation, "V1_BUDGET", replace(validation.V1_BUDGET, **spent))
    report = validator("graph").check_url(site.url)
    assert (report.status, report.coverage.total) == ("incomplete", None)
    assert report.layers["graph"] == "not_checked"


@pytest.mark.parametrize("spent", [{"sources": 0}, {"seconds": 0}])
def test_the_other_budgets(site, validator, monkeypatch, spent):
    monkeypatch.setattr(validation, "V1_BUDGET", replace(validation.V1_BUDGET, **spent))
    assert validator("graph").check_url(site.url).status == "incomplete"


@pytest.mark.parametrize(
    ("root_status", "addresses", "status"),
    [
        (404, ["/catalog.md"], "passed"),
        (404, ["/catalog.md", "/other.md"], "failed"),
        (404, ["/catalog.md?"], "failed"),
        (404, [], "failed"),
        (410, ["/catalog.md"], "failed"),
        (500, ["/catalog.md"], "incomplete"),
    ],
)
def test_the_home_page_is_asked_only_after_a_404(site, validator, root_status, addresses, status):
    site.put("/sku.md", status=root_status)
    site.put("/", "<html><head>" + "".join(map(DECLARATION.format, addresses)))
    site.put("/catalog.md", v1_catalog(site.url))
    assert validator("graph").check_url(site.url).status == status
    assert ("/" in site.requested) == (root_status == 404)


def test_a_file_is_held_against_what_is_published(site, validator):
    def status(text):
        return validator("graph").check_content(text.encode(), "a", f"{site.url}/a.sku.md").status

    assert status(v1_product(site.url)) == "passed"
    assert status(v1_product(site.url, "\n## Notes\n")) == "incomplete"


def test_a_private_host_is_not_asked_by_default(site):
    report = validation.Validator(from_network(Client()), NOW).check_url(site.url)
    assert (report.status, site.requested) == ("failed", [])


def test_a_supplied_graph_must_advertise_every_document(tmp_path):
    (tmp_path / "sku.md").write_text(v1_catalog(SHOP, [f"{SHOP}/map.xml"]))
    (tmp_path / "map.xml").write_bytes(sitemap(f"{SHOP}/t%C3%B5de.sku.md"))
    (tmp_path / "tõde.sku.md").write_text(v1_product())
    validator = validation.Validator(no_fetch, NOW)
    report = validator.check_folder(tmp_path, SHOP)
    assert (report.status, report.layers["published"]) == ("passed", "not_applicable")
    (tmp_path / "stray.sku.md").write_text(v1_product())
    assert errors(validator.check_folder(tmp_path, SHOP)) == {MISMATCH}


@pytest.mark.parametrize(
    "content",
    [
        b'<!DOCTYPE u [<!ENTITY a "b">]>' + sitemap(SHOP).partition(b"\n")[2],
        sitemap(SHOP).decode().replace("UTF-8", "UTF-16").encode("utf-16"),
        sitemap(SHOP).replace(b"0.9", b"0.8"),
        sitemap(SHOP).replace(b"loc>", b"link>"),
        sitemap(),
        sitemap(*[SHOP] * 50_001),
    ],
    ids=["a DTD", "UTF-16", "another namespace", "no loc", "empty", "too long"],
)
def test_a_sitemap_that_is_refused(content):
    with pytest.raises(SitemapError):
        read_sitemap(content)
