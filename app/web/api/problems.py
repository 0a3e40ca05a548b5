"""Errors as `application/problem+json` (RFC 9457)."""

import math
from http import HTTPStatus

import msgspec
from flask import Response
from werkzeug.exceptions import HTTPException

from app.errors import Refusal
from app.web.current import runtime
from app.web.rate_limits import limiter

PROBLEM_JSON = "application/problem+json"
# What each status means here, and the stable code that goes with it.
FAILURES = {
    400: ("invalid_request", "The request does not fit the schema."),
    401: ("unauthorized", "The token is missing, unknown or revoked."),
    403: ("insufficient_scope", "The token lacks the scope that this needs."),
    404: ("not_found", "There is no such thing, or it is another merchant's."),
    405: ("method_not_allowed", "This address does not take that method."),
    413: ("too_large", "The body is larger than 1 MB."),
    415: ("unsupported_media_type", "The body is not of the type that this takes."),
    422: ("refused", "The request is well formed but cannot be done; `detail` says why."),
    429: ("rate_limited", "Too many requests. Wait for `Retry-After` seconds."),
    500: ("server_error", "A fault of ours."),
}


class ApiProblem(msgspec.Struct):
    """An error. `code` is stable; `detail` is for people and may change."""

    type: str
    title: str
    status: int
    code: str
    detail: str


def problem(status: int, detail: str | None = None) -> Response:
    code, meaning = FAILURES.get(status, FAILURES[400 if status < 500 else 500])
    body = ApiProblem("about:blank", HTTPStatus(status).phrase, status, code, detail or meaning)
    return Response(msgspec.json.encode(body), status, mimetype=PROBLEM_JSON)


def from_http_error(error: HTTPException) -> Response:
    status = error.code or 500
    # Werkzeug's stock sentences speak of browsers.
    own_words = error.description != type(error).description and status < 429
    response = problem(status, error.description if own_words else None)
    response.headers.extend(header for header in error.get_headers() if header[0] != "Content-Type")
    if status == 429 and (limit := limiter.current_limit):
        wait = limit.window.reset_time - runtime().now().timestamp()
        response.headers["Retry-After"] = str(math.ceil(wait))
    return response


def from_refusal(refusal: Refusal) -> Response:
    return problem(422, str(refusal))
