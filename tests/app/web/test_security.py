import pytest
from flask import request

from app.web.security import accepts_up_to


@pytest.mark.parametrize(
    "path", ["/", "/nothing", "/account/login", "/portal/", "/api/v1/merchant", "/static/base.css"]
)
def test_every_answer_has_the_security_headers(client, path):
    headers = client.get(path).headers
    (policy,) = headers.getlist("Content-Security-Policy")
    assert "default-src 'none'" in policy
    assert "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy
    assert headers["X-Content-Type-Options"] == "nosniff"


@pytest.mark.parametrize("path", ["/", "/search?q=tv", "/go/1/x", "/nothing", "/api/v1/search"])
def test_shoppers_get_no_cookie(client, merchant_client, path):
    for visitor in client, merchant_client:
        response = visitor.get(path)
        assert "Set-Cookie" not in response.headers
        assert "cookie" not in response.vary


@pytest.mark.parametrize(
    ("path", "size", "status"),
    [("/usual", 900_000, 200), ("/usual", 1_100_000, 413), ("/big", 1_100_000, 200)],
)
def test_body_sizes(web_app, client, path, size, status):
    web_app.add_url_rule("/usual", "usual", lambda: request.form["a"][0], methods=["POST"])
    big = accepts_up_to(2_000_000)(lambda: request.form["a"][0])
    web_app.add_url_rule("/big", "big", big, methods=["POST"])
    assert client.post(path, data={"a": "x" * size}).status_code == status


def test_a_nul_is_refused_before_it_reaches_a_database(merchant_client):
    assert merchant_client.get("/portal/tokens?q=%00").status_code == 400
    assert merchant_client.post("/portal/tokens", data={"name": "a\0"}).status_code == 400


def test_a_number_too_long_for_any_id_is_not_found(merchant_client):
    assert merchant_client.post(f"/portal/tokens/{'9' * 30}/revoke").status_code == 404


@pytest.mark.parametrize(
    ("referrer", "location"),
    [
        ("http://localhost/portal/tokens?a=1", "/portal/tokens?a=1"),
        ("https://elsewhere.example/portal/tokens", "/portal/tokens"),
        ("https://elsewhere.example//elsewhere.example", None),
        ("http://[broken", None),
    ],
)
def test_a_refused_form_leads_back_only_to_our_own_pages(merchant_client, referrer, location):
    response = merchant_client.post("/portal/tokens", headers={"Referer": referrer})
    assert (response.status_code, response.location) == (303 if location else 400, location)
