"""The commands and the portal page."""

import io
import json

import pytest
from click.testing import CliRunner

from app.cli.main import main
from app.jobs.lanes import run_due_work
from tests.support.skumd import SHOP, attribute, draft, evidence, manifest, v1_product, with_data


@pytest.fixture
def skumd(tmp_path):
    def run(command, text, *words, exit_code=0):
        path = tmp_path / "sku.md"
        path.write_text(text, encoding="utf-8")
        result = CliRunner().invoke(main, ["skumd", command, str(path), *map(str, words)])
        assert result.exit_code == exit_code, result.output
        return result.output

    return run


def test_the_report_object(skumd):
    report = json.loads(skumd("validate", draft(manifest()), "--json", "--url", f"{SHOP}/sku.md"))
    assert report.pop("checked_at").endswith("Z") and report.pop("heuristics")
    assert report["target"].pop("path").endswith("sku.md")
    assert report == {
        "spec_version": "sku.md/0.10-draft",
        "validator": {"name": "pricefold", "version": "1.1.0"},
        "target": {"url": f"{SHOP}/sku.md", "document_type": "catalog_manifest"},
        "scope": "offline_document",
        "status": "passed",
        "layers": dict.fromkeys(("syntax", "schema", "semantics"), "passed")
        | {"online": "not_applicable"},
        "issues": [],
    }


def test_only_a_pass_exits_with_0(skumd):
    assert "invalid_url at line 5" in skumd(
        "validate", v1_product(), "--url", "https://a.example/a.sku.md", exit_code=1
    )
    assert "CHECK_NOT_RUN" in skumd("validate", draft(manifest()), "--scope", "graph", exit_code=1)
    assert "(heuristic)" in skumd("validate", draft(manifest(), "From €5."), exit_code=1)


def test_a_file_with_its_address_is_still_checked_offline(skumd, site):
    skumd("validate", draft(manifest(site.url)), "--url", f"{site.url}/sku.md")
    assert site.requested == []


def test_an_address_is_validated_as_a_document_and_as_a_feed(site, pricefold):
    site.put_draft_shop()
    assert "2 of 2 documents" in pricefold("skumd", "validate", site.url, "--scope", "graph").stdout
    assert "2 of 2 items valid" in pricefold("validate", f"{site.url}/sku.md").stdout


def test_selection_audit_and_the_proposal(skumd, tmp_path):
    kettle = with_data(evidence(), attribute())
    assert "product: matched" in skumd("select", kettle, "--where", "weight lt 3 lb")
    results = json.loads(skumd("select", kettle, "--where", "weight lt 2 lb", "--json"))["results"]
    assert results[0]["status"] == "excluded"
    assert "takes one value" in skumd("select", kettle, "--where", "a eq b c", exit_code=2)
    assert "evidence_stale" in skumd("audit", kettle, "--date", "2028-01-01")
    assert "evidence_unsupported" in skumd(
        "audit", with_data(evidence(Review="unsupported")), exit_code=1
    )
    assert "not a valid SKU.md 1.0.0" in skumd("audit", draft(manifest()), exit_code=1)
    existing = tmp_path / "page.json"
    existing.write_text('\ufeff{"@type": "Product", "offers": {"price": 49.90}}', encoding="utf-8")
    assert '"price": 49.90' in skumd("jsonld", kettle, "--existing", existing)


def test_the_tools_name_a_wrong_encoding():
    result = CliRunner().invoke(main, ["skumd", "audit", "-"], v1_product().encode("utf-16"))
    assert result.exit_code == 1 and "not UTF-8" in result.output


def test_the_portal_checks_text_and_files_offline(merchant_client):
    page = merchant_client.post(
        "/portal/skumd", data={"text": v1_product(more="\n<b>Hot</b>")}
    ).text
    assert "unsafe_markdown" in page and "<b>Hot" not in page
    upload = io.BytesIO(draft(manifest()).encode()), "sku.md"
    assert "semantics: passed" in merchant_client.post("/portal/skumd", data={"file": upload}).text
    assert merchant_client.post("/portal/skumd", data={}).status_code == 400


def test_the_portal_checks_an_address_for_its_merchant_alone(
    runtime, site, merchant_client, log_in
):
    site.put_draft_shop()
    del site.pages["/manual"]
    check = merchant_client.post("/portal/skumd", data={"url": site.url, "scope": "graph"}).location
    assert "under way" in merchant_client.get(check).text
    run_due_work(runtime)
    assert "HTTP_STATUS_INVALID" in merchant_client.get(check).text
    assert log_in("rival").get(check).status_code == 404
