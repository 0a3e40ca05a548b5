import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from feeds.http.addresses import is_public, parse_address
from feeds.problems import FeedError

NOT_PUBLIC = {
    "loopback": "127.8.0.1",
    "private": "10.0.0.1",
    "private too": "172.31.255.1",
    "home network": "192.168.1.1",
    "link-local": "169.254.10.10",
    "carrier NAT": "100.64.0.1",
    "unspecified": "0.0.0.0",
    "multicast": "224.0.1.1",
    "broadcast": "255.255.255.255",
    "protocol assignment": "192.0.0.8",
    "IPv6 loopback": "::1",
    "IPv6 unspecified": "::",
    "IPv6 link-local": "fe80::1%eth0",
    "unique local": "fd00::1",
    "site-local": "fec0::1",
    "IPv6 multicast": "ff0e::1",
    "mapped": "::ffff:10.0.0.1",
    "compatible": "::10.0.0.1",
    "NAT64 of a private address": "64:ff9b::10.0.0.1",
    "local NAT64": "64:ff9b:1::1",
    "6to4": "2002:0a00:0001::",
    "Teredo": "2001::1",
}


@pytest.mark.parametrize("address", NOT_PUBLIC.values(), ids=NOT_PUBLIC)
def test_is_not_public(address):
    assert not is_public(address)


@pytest.mark.parametrize("address", ["93.184.215.14", "2a00:1450::1", "64:ff9b::93.184.215.14"])
def test_is_public(address):
    assert is_public(address)


@pytest.mark.parametrize(
    ("given_url", "clean"),
    [
        (" HTTPS://Shop.Example:443#top ", "https://shop.example/"),
        ("https://user:word@shop.example/f", "https://shop.example/f"),
        (
            "https://shop.example/kõrv 1.xml?a=b%20c",
            "https://shop.example/k%C3%B5rv%201.xml?a=b%20c",
        ),
        ("https://pöod.example:8443/f", "https://xn--pod-sna.example:8443/f"),
        ("http://[::1]:81/f", "http://[::1]:81/f"),
    ],
)
def test_addresses_are_normalised(given_url, clean):
    assert parse_address(given_url).url == clean


@pytest.mark.parametrize(
    "url",
    [
        "",
        "shop.example/feed",
        "file:///feed.xml",
        "ftp://user:hunter2@shop.example/",
        "https://",
        "https://a..example/",
        "https://a b.example/",
        "https://shop.example:99999/",
        "https://shop.example/" + "a" * 4000,
    ],
)
def test_other_text_is_refused_without_being_quoted(url):
    with pytest.raises(FeedError) as refused:
        parse_address(url)
    assert refused.value.problem.code == "address_invalid"
    assert "hunter2" not in str(refused.value)


@given(st.sampled_from(["", "https://", "https://shop.example/", "//"]), st.text())
def test_any_text_gives_a_sendable_address_or_a_refusal(start, text):
    with contextlib.suppress(FeedError):
        url = parse_address(start + text, "https://shop.example/feed").url
        assert url.isascii()
        assert url.isprintable()
        assert " " not in url
