import pytest

from tests.support.shop_pages import cards_on, link_to, open_page, sell, shops_on, texts, words

AMERICAN = {"country": "US", "currency": "USD"}


@pytest.fixture
def path(runtime):
    sell(runtime, "eesti", 1200)
    sell(runtime, "espana", 1100, envelope={"country": "ES"})
    return sell(runtime, "america", 1000, envelope=AMERICAN)


def test_a_shopper_sees_one_market_and_can_switch(client, path):
    page = open_page(client, path)
    assert shops_on(page) == ["Eesti"]
    page = open_page(client, link_to(page, "United States · USD"))
    assert (shops_on(page), texts(page, "asked")) == (["America"], ["$1,000.00"])
    assert page.xpath("//link[@rel='canonical']/@href")[0].endswith("?market=US-USD")


def test_language_and_market_travel_in_links_and_forms(client, path):
    page = open_page(client, link_to(open_page(client, "/?market=ES-EUR"), "Español"))
    assert page.get("lang") == "es"
    search = page.forms[0]
    assert (search.action, dict(search.form_values())["market"]) == ("/es/search", "ES-EUR")
    page = open_page(client, link_to(page, "Brewline"))
    assert (shops_on(page), texts(page, "asked")) == (["Espana"], ["1.100,00 €"])
    assert "Ir a la tienda" in words(page)


def test_a_listing_from_abroad_opens_in_its_own_market(runtime, client):
    sell(runtime, "eesti", title="Another thing at home", gtin=None)
    path = sell(runtime, "america", envelope=AMERICAN)
    assert shops_on(open_page(client, path)) == ["America"]
    at_home = open_page(client, f"{path}?market=EE-EUR")
    assert texts(at_home, "empty") == ["It is on offer in another market: United States · USD"]


def test_the_largest_market_stands_in_for_an_empty_home_market(runtime, client):
    sell(runtime, "america", envelope=AMERICAN)
    assert cards_on(open_page(client, "/search?q=kettle"))


@pytest.mark.parametrize("market", ["", "XX-XXX", "EE", "%00", "a-b-c"])
def test_an_unknown_market_is_ignored(client, path, market):
    assert shops_on(open_page(client, f"{path}?market={market}")) == ["Eesti"]


def test_no_page_sets_a_cookie(client, path):
    for address in path, "/", "/search?q=a", "/categories", "/report/1", "/docs/validator", "/x":
        headers = client.get(address).headers
        assert "Set-Cookie" not in headers and "Cookie" not in headers.get("Vary", "")
