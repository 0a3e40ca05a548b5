"""Builds the Flask application from its parts."""

import importlib

from flask import Flask

from app.runtime import Runtime

# Each module has `install(app)`, which adds its blueprints, hooks and template filters.
PARTS = [
    "app.web.security",
    "app.web.login",
    "app.web.rate_limits",
    "app.web.design",
    "app.web.published_files",
    "app.web.monitoring",
    "app.web.shop.pages",
    "app.web.prodid.endpoints",
    "app.web.skumd_pages",
    "app.web.go",
    "app.web.back_office",
    "app.web.api.routes",
    "app.web.stale_offers",
]


def create_app(runtime: Runtime) -> Flask:
    app = Flask("app.web")
    app.extensions["pricefold"] = runtime
    app.secret_key = runtime.keys.derived("login cookie")
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    for part in PARTS:
        importlib.import_module(part).install(app)
    return app
