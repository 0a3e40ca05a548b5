import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from click.testing import CliRunner

from app.cli.main import main
from tests.support.feed_files import ITEM, SECOND, written

LOOPBACK = {"FEED_ALLOW_HTTP": "true", "FEED_ALLOW_PRIVATE_HOSTS": "true"}


@pytest.fixture
def validate(tmp_path):
    def run(*words, exit_code=0, **variables):
        variables["PRICEFOLD_DATA_DIR"] = str(tmp_path / "data")
        result = CliRunner().invoke(main, ["validate", *map(str, words)], env=variables)
        assert result.exit_code == exit_code, result.output
        assert not (tmp_path / "data").exists()
        return json.loads(result.stdout) if "--json" in words else result.output

    return run


@pytest.fixture
def shop(tmp_path):
    """The address at which the test's folder is served."""
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def codes(report):
    return [problem["code"] for problem in report["problems"]]


def test_problems_are_grouped_with_counts_examples_and_the_fix(validate, tmp_path):
    free = [ITEM | {"external_id": f"free-{number}", "price": 0} for number in range(7)]
    (tmp_path / "feed").write_text(written("xml", [ITEM, *free]))
    text = validate(tmp_path / "feed", exit_code=1)
    for words in ("price_not_positive in price, 7 times", 'Item 2 "free-0"', "Fix: ", "1 of 8"):
        assert words in text
    report = validate(tmp_path / "feed", "--json", exit_code=1)
    (problem,) = report["problems"]
    assert (report["valid"], report["items"], report["valid_items"]) == (False, 8, 1)
    assert (problem["count"], problem["example_ids"][0]) == (7, "free-0")


def test_warnings_alone_pass(validate, tmp_path):
    (tmp_path / "feed").write_text(written("json", [ITEM, ITEM]))
    assert "0 errors, 1 warning" in validate(tmp_path / "feed")


def test_options_serve_a_file_with_no_envelope(validate, tmp_path):
    (tmp_path / "feed").write_text('id,title,link,price\n1,Oak chair,https://s.example,"1,299"\n')
    assert codes(validate(tmp_path / "feed", "--json", exit_code=1)) == ["price_ambiguous"]
    report = validate(tmp_path / "feed", "--json", "--currency", "usd", "--country", "US")
    assert (report["format"], report["envelope"]["country"]) == ("google-csv", "US")


def test_a_missing_file(validate, tmp_path):
    assert "No such file" in validate(tmp_path / "absent.json", exit_code=1)


def test_standard_input(pricefold):
    assert "1 of 1 item valid" in pricefold("validate", "-", stdin=written("json", [ITEM])).stdout


def test_a_wrong_marker_vocabulary_is_explained(validate, tmp_path):
    (tmp_path / "words.toml").write_text("[en]\nusd = []")
    output = validate("feed", exit_code=1, PRICEFOLD_MARKERS_FILE=str(tmp_path / "words.toml"))
    assert "has a list usd" in output


@pytest.mark.parametrize(
    ("second_page", "exit_code", "expected"),
    [
        ({}, 0, ["duplicate_id"]),
        ({"page": {"next": "1"}}, 0, ["duplicate_id", "page_loop"]),
        ({"page": {"next": "absent"}}, 1, ["not_found", "duplicate_id"]),
        ({"vertical": "pets"}, 1, ["vertical_mismatch"]),
    ],
)
def test_a_url_is_followed_through_its_pages(
    validate, tmp_path, shop, second_page, exit_code, expected
):
    (tmp_path / "1").write_text(written("json", [ITEM], page={"next": f"{shop}/2"}))
    (tmp_path / "2").write_text(written("xml", [SECOND, ITEM], **second_page))
    assert codes(validate(f"{shop}/1", "--json", exit_code=exit_code, **LOOPBACK)) == expected


def test_a_private_address_is_refused_by_default(validate, shop):
    report = validate(f"{shop}/1", "--json", exit_code=1, FEED_ALLOW_HTTP="true")
    assert codes(report) == ["address_private"]
