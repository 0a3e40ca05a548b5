"""The runtime behind the request being served."""

from flask import current_app

from app.runtime import Runtime


def runtime() -> Runtime:
    return current_app.extensions["pricefold"]
