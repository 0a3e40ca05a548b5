"""A browser that has proved itself to an account has login attempts of its own there.

A stranger who uses up the account's attempts then cannot lock its owner out.
"""

import hmac
import secrets
from datetime import timedelta

from flask import Response, after_this_request, current_app, request

from app.web.current import runtime

_COOKIE = "pricefold_browser"
_LIFETIME = timedelta(days=365)


def remember_browser(email: str) -> None:
    @after_this_request
    def set_cookie(response: Response) -> Response:
        response.set_cookie(
            _COOKIE,
            _signed(secrets.token_hex(16), email),
            _LIFETIME,
            path="/account/login",
            secure=current_app.session_interface.get_cookie_secure(current_app),
            httponly=True,
            samesite="Lax",
        )
        return response


def known_browser(email: str) -> str | None:
    """This browser's name, if it has logged in to that account or set its password."""
    cookie = request.cookies.get(_COOKIE, "")
    name = cookie.partition(".")[0]
    return name if cookie.isascii() and hmac.compare_digest(cookie, _signed(name, email)) else None


def _signed(name: str, email: str) -> str:
    key = runtime().keys.derived("known browsers")
    return f"{name}.{hmac.digest(key, f'{name} {email}'.encode(), 'sha256').hex()}"
