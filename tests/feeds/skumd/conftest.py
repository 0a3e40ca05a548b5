from dataclasses import replace

import pytest

from feeds.http.client import Client
from feeds.skumd import validation
from feeds.skumd.retrieval import from_network
from tests.support.skumd import NOW


@pytest.fixture
def site(skumd_site):
    return skumd_site


@pytest.fixture
def validator(monkeypatch):
    """With time to spare, so that a loaded machine changes no verdict."""
    for name in "V1_BUDGET", "DRAFT_BUDGET":
        monkeypatch.setattr(validation, name, replace(getattr(validation, name), seconds=600))
    fetch = from_network(Client(allow_private_hosts=True))
    return lambda scope=None: validation.Validator(fetch, NOW, scope)
