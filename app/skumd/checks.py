"""The validation that a merchant asks for in the portal. It runs as a task: it can take a while."""

from typing import Any

import msgspec

from app.catalog.progress import Progress
from app.merchants.http_client import http_client
from app.runtime import Runtime
from feeds.skumd.retrieval import from_network
from feeds.skumd.validation import Validator


def validator_for(runtime: Runtime, scope: str) -> Validator:
    return Validator(from_network(http_client(runtime.settings)), runtime.now(), scope)


def check_address(runtime: Runtime, progress: Progress, url: str, scope: str) -> Any:
    return msgspec.to_builtins(validator_for(runtime, scope).check_url(url))
