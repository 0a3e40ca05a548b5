from app.errors import Refusal
from tests.support.shop_pages import open_page, words


def test_a_refusal_is_shown_and_a_crash_is_not(web_app):
    @web_app.get("/fail/<how>")
    def fail(how):
        raise Refusal("Try <later>.") if how == "politely" else ValueError("a secret")

    client = web_app.test_client()
    assert "Try <later>." in words(open_page(client, "/fail/politely", 400))
    crash = words(open_page(client, "/fail/badly", 500))
    assert "on our side" in crash and "secret" not in crash


def test_an_error_keeps_its_headers(client):
    response = client.post("/how-we-rank")
    assert response.status_code == 405 and "GET" in response.headers["Allow"]
