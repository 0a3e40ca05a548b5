"""Headers and size limits for the whole site."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import Flask, Request, current_app
from werkzeug.routing import IntegerConverter

from app.settings import Settings

MAX_BODY_BYTES = 1_000_000
POLICY_HEADER = "Content-Security-Policy"
View = TypeVar("View", bound=Callable[..., Any])


def accepts_up_to(size: int) -> Callable[[View], View]:
    """Let one view take a larger body."""

    def mark(view: View) -> View:
        view.max_body_bytes = size  # type: ignore[attr-defined]
        return view

    return mark


def content_policy(settings: Settings, form_targets: str = "'self'") -> str:
    pictures = "https: http:" if settings.feed_allow_http else "https:"
    return (
        "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; "
        f"connect-src 'self'; img-src 'self' data: {pictures}; form-action {form_targets}; "
        "base-uri 'none'; frame-ancestors 'none'"
    )


class _BoundedRequest(Request):
    @property  # type: ignore[misc]
    def max_content_length(self) -> int:  # type: ignore[override]
        view = current_app.view_functions.get(self.endpoint or "")
        return getattr(view, "max_body_bytes", MAX_BODY_BYTES)

    @property  # type: ignore[misc]
    def max_form_memory_size(self) -> int:  # type: ignore[override]
        return self.max_content_length


class _StorableInteger(IntegerConverter):
    regex = "[0-9]{1,18}"  # a longer number fits no database column, so it names nothing


def _with_headers(application: WSGIApplication, settings: Settings) -> WSGIApplication:
    """Below Flask, because a Response checks every header that is added to it."""
    policy = (POLICY_HEADER, content_policy(settings))
    fixed = [
        ("X-Content-Type-Options", "nosniff"),
        ("X-Frame-Options", "DENY"),
        ("Referrer-Policy", "strict-origin-when-cross-origin"),
    ]
    if settings.base_url.startswith("https:"):
        fixed.append(("Strict-Transport-Security", "max-age=31536000"))

    def serve(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        def start(status: str, headers: list[tuple[str, str]], *failure: Any) -> Any:
            if POLICY_HEADER not in dict(headers):
                headers.append(policy)
            return start_response(status, headers + fixed, *failure)

        return application(environ, start)

    return serve


def install(app: Flask) -> None:
    app.request_class = _BoundedRequest
    app.url_map.converters["int"] = _StorableInteger
    settings = app.extensions["pricefold"].settings
    app.wsgi_app = _with_headers(app.wsgi_app, settings)  # type: ignore[method-assign, assignment]
