import json
from dataclasses import replace

import pytest

from feeds.skumd import validation
from feeds.skumd.report import CODES
from tests.feeds.skumd import draft_cases, test_v1_documents, test_v1_online
from tests.support.skumd import (
    changed,
    commerce_manifest,
    draft,
    errors,
    manifest,
    partition,
    product,
    sitemap,
)

PAGE = "<!DOCTYPE html><title>Welcome</title>"
DOCUMENT = "/kettle.sku.md"


@pytest.fixture(autouse=True)
def shop(site):
    site.put_draft_shop()


def kettle(site, changes, **response):
    site.put(DOCUMENT, changed(product(site.url), changes), **response)


def entrypoint(site, body=None, served_as="text/plain", **fields):
    if body is not None:
        site.put("/index", body, served_as)
        fields["url"] = f"{site.url}/index"
    site.put(
        "/sku.md",
        changed(manifest(site.url), {f"catalog/entrypoints/0/{k}": v for k, v in fields.items()}),
    )


def represented(site, changes=None, body=None):
    data = product(site.url) | {"revision": "1", "representations": {"json": f"{site.url}/k.json"}}
    site.put(DOCUMENT, data)
    site.put("/k.json", body or json.dumps(data | (changes or {})))


def looked_up(site, profile="ucp", status=200, **inherited):
    identifier = {"type": "sku", "value": "K-1"}
    lookup = commerce_manifest()["authority"]["live_price"] | {
        "profile_id": profile,
        "identifier": identifier,
    }
    site.put("/sku.md", commerce_manifest(site.url))
    site.put("/ucp", "{}", status=status)
    site.put("/kettles/sku.md", partition(site.url) | inherited)
    kettle(
        site,
        {"variants/0/offer_snapshot/live_lookup": lookup, "parent": f"{site.url}/kettles/sku.md"},
    )


def two_products(site, changes, **identifiers):
    root = changed(commerce_manifest(site.url), {"identifiers": identifiers})
    site.put("/ucp", "{}")
    site.put_draft_shop(product(site.url), changed(product(site.url, "pot", 3), changes), root=root)


def parents(site, grandparent):
    site.put("/a/sku.md", partition(site.url, "a") | {"parent": f"{site.url}/b/sku.md"})
    site.put("/b/sku.md", partition(site.url, "b") | {"parent": site.url + grandparent})
    kettle(site, {"parent": f"{site.url}/a/sku.md"})


def moved(site, path):
    site.pages[f"/new{path}"] = site.pages[path]
    site.put(path, status=302, Location=f"/new{path}")


DISABLED = [{"id": "ucp", "status": "disabled"}]
# name: (the codes of the errors, the change that gives them, a near miss that passes)
CASES = {
    "a missing document": ("HTTP_STATUS_INVALID", lambda s: s.pages.pop(DOCUMENT), lambda s: None),
    "missing evidence": (
        "HTTP_STATUS_INVALID",
        lambda s: s.pages.pop("/manual"),
        lambda s: moved(s, "/manual"),
    ),
    "a moved root": (
        "HTTP_REDIRECT_FORBIDDEN ROOT_LOCATION_INVALID CANONICAL_MISMATCH",
        lambda s: moved(s, "/sku.md"),
        lambda s: moved(s, "/sku.xml"),
    ),
    "plain text": (
        "HTTP_MEDIA_TYPE_MISMATCH",
        lambda s: kettle(s, {}, media_type="text/plain"),
        lambda s: kettle(s, {}, media_type="Text/Markdown"),
    ),
    "another language": (
        "HTTP_CONTENT_LANGUAGE_MISMATCH",
        lambda s: kettle(s, {}, Content_Language="en-US"),
        lambda s: kettle(s, {}, Content_Language="et, EN"),
    ),
    "the home page": (
        "HTTP_SOFT_FALLBACK",
        lambda s: s.put(DOCUMENT, PAGE),
        lambda s: entrypoint(s, f'{PAGE}<a href="{DOCUMENT}">', format="html"),
    ),
    "a broken document": (
        "RESOURCE_PARSE_FAILED FRONTMATTER_MISSING",
        lambda s: s.put(DOCUMENT, "# Kettle"),
        lambda s: entrypoint(s, f"[Kettle]({DOCUMENT})", format="markdown"),
    ),
    "a broken index": (
        "RESOURCE_PARSE_FAILED",
        lambda s: entrypoint(s, "{", format="jsonl"),
        lambda s: entrypoint(s, f'{{"a": "{s.url}{DOCUMENT}"}}\n', format="jsonl"),
    ),
    "broken JSON": ("RESOURCE_PARSE_FAILED", lambda s: represented(s, body="{"), represented),
    "a huge document": (
        "RESOURCE_LIMIT_EXCEEDED",
        lambda s: s.put(DOCUMENT, "x" * (2**20 + 1)),
        lambda s: s.put("/manual", "x" * (2**20 + 1)),
    ),
    "another entrypoint type": (
        "ENTRYPOINT_MEDIA_TYPE_MISMATCH",
        lambda s: entrypoint(s, media_type="text/xml"),
        lambda s: entrypoint(s, media_type="application/xml; charset=utf-8"),
    ),
    "another revision": (
        "REPRESENTATION_REVISION_MISMATCH",
        lambda s: represented(s, {"revision": "2"}),
        lambda s: represented(s, {"revision": "1"}),
    ),
    "a body in the JSON": (
        "REPRESENTATION_SCHEMA_MISMATCH",
        lambda s: represented(s, {"body": "# A"}),
        represented,
    ),
    "a missing profile": (
        "LIVE_REFERENCE_UNAVAILABLE",
        lambda s: looked_up(s, status=404),
        looked_up,
    ),
    "an undeclared profile": (
        "LIVE_LOOKUP_REFERENCE_INVALID",
        lambda s: looked_up(s, "acp"),
        looked_up,
    ),
    "a disabled profile": (
        "LIVE_LOOKUP_REFERENCE_INVALID",
        lambda s: looked_up(s, protocol_profiles=DISABLED),
        lambda s: looked_up(s, capabilities=DISABLED),
    ),
    "a cycle": (
        "PARENT_CHAIN_INVALID",
        lambda s: parents(s, "/a/sku.md"),
        lambda s: parents(s, "/sku.md"),
    ),
    "a missing parent": (
        "PARENT_CHAIN_INVALID HTTP_STATUS_INVALID",
        lambda s: parents(s, "/c/sku.md"),
        lambda s: entrypoint(
            s,
            draft(partition(s.url) | {"canonical": f"{s.url}/index"}),
            "text/markdown",
            type="partition",
            format="markdown",
        ),
    ),
    "a key in two documents": (
        "CHECKOUT_KEY_INVALID",
        lambda s: two_products(
            s, {"variants/0/gtin": product()["variants"][0]["gtin"]}, checkout_key="gtin"
        ),
        lambda s: two_products(s, {}, checkout_key="gtin"),
    ),
    "a SKU in two documents": (
        "IDENTIFIER_NOT_UNIQUE",
        lambda s: two_products(s, {"variants/0/sku": "K-1"}),
        lambda s: two_products(s, {"variants/0/sku": "K-1", "content_language": "et"}),
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_a_fault_has_its_code(site, validator, name):
    codes, change, _ = CASES[name]
    change(site)
    report = validator("document_graph").check_url(site.url)
    assert (report.status, errors(report)) == ("failed", set(codes.split()))


@pytest.mark.parametrize("name", CASES)
def test_its_near_miss_passes(site, validator, name):
    CASES[name][2](site)
    report = validator("document_graph").check_url(site.url)
    assert (report.issues, report.status, report.coverage.complete) == ([], "passed", True)
    assert DOCUMENT in site.requested


UNCERTAIN = {
    "a busy root": ("RESOURCE_UNREACHABLE", lambda s: s.put("/sku.md", status=503)),
    "a rate limit": ("RESOURCE_UNREACHABLE", lambda s: s.put(DOCUMENT, status=429)),
    "a busy parent": (
        "RESOURCE_UNREACHABLE",
        lambda s: (parents(s, "/sku.md"), s.put("/b/sku.md", status=500)),
    ),
    "a busy profile": ("LIVE_REFERENCE_UNAVAILABLE", lambda s: looked_up(s, status=502)),
}


@pytest.mark.parametrize("name", UNCERTAIN)
def test_uncertainty_is_incomplete(site, validator, name):
    code, change = UNCERTAIN[name]
    change(site)
    report = validator("document_graph").check_url(site.url)
    assert (report.status, report.layers["online"]) == ("incomplete", "not_checked")
    assert {issue.code for issue in report.issues} == {code}


@pytest.mark.parametrize("spent", [{"documents": 1}, {"resources": 2}, {"bytes": 900}])
def test_a_spent_budget_is_incomplete(site, validator, monkeypatch, spent):
    monkeypatch.setattr(validation, "DRAFT_BUDGET", replace(validation.DRAFT_BUDGET, **spent))
    report = validator("document_graph").check_url(site.url)
    assert (report.status, report.coverage.remaining) == ("incomplete", 1)
    assert {issue.code for issue in report.issues} == {"RESOURCE_LIMIT_EXCEEDED"}


def test_a_narrower_scope_leaves_the_parent_alone(site, validator):
    del site.pages["/sku.md"]
    assert validator("published_resource").check_url(site.url + DOCUMENT).status == "passed"
    assert "PARENT_CHAIN_INVALID" in errors(validator("graph").check_url(site.url + DOCUMENT))


def test_a_sitemap_index_is_followed(site, validator):
    entrypoint(site, sitemap(f"{site.url}/sku.xml", index=True))
    assert validator("graph").check_url(site.url).coverage.checked == 2


def test_with_no_document_to_name_a_version_both_versions_codes_are_given(site, validator):
    site.put("/sku.md", PAGE, "text/html")
    report = validator().check_url(site.url)
    assert report.spec_version == "unknown"
    assert {"HTTP_SOFT_FALLBACK", "published_contract_failed"} <= errors(report)


def test_the_tables_of_cases_cover_every_code():
    tables = CASES, UNCERTAIN, draft_cases.CASES, test_v1_documents.CASES
    named = [case[0] for table in tables for case in table.values()]
    named += [case[2] for case in test_v1_online.CHANGES.values()]
    assert set(CODES) - set(" ".join(named).split()) == {"check_incomplete", "CHECK_NOT_RUN"}
