"""The handshake's token endpoint. Its errors have OAuth's form, which client libraries expect."""

from typing import Any, Literal

import msgspec
from flask import Response, request
from werkzeug.exceptions import BadRequest

from app.errors import Refusal
from app.merchants import api_tokens, handshake
from app.web.api.operations import PREFIX, api, read_parameters
from app.web.current import runtime
from app.web.rate_limits import limiter

AUTHORIZE_PATH, TOKEN_RULE = "/portal/connect", "/oauth/token"
_GRANT = "authorization_code"


class CodeExchange(msgspec.Struct):
    grant_type: Literal["authorization_code"]
    code: str
    code_verifier: str
    client_id: str
    redirect_uri: str


class Granted(msgspec.Struct):
    access_token: str
    token_type: Literal["Bearer"]
    scope: str


class NotGranted(msgspec.Struct):
    error: Literal["invalid_request", "invalid_grant", "unsupported_grant_type"]
    error_description: str


@api.post(TOKEN_RULE)
@limiter.limit("60/minute")
def exchange_code() -> Response:
    answer = _exchange()
    return Response(
        msgspec.json.encode(answer),
        200 if isinstance(answer, Granted) else 400,
        {"Cache-Control": "no-store"},
        mimetype="application/json",
    )


def _exchange() -> Granted | NotGranted:
    if request.form.get("grant_type", _GRANT) != _GRANT:
        return NotGranted("unsupported_grant_type", f"grant_type must be {_GRANT}.")
    given = request.form.copy()
    # Some libraries send a public client's id as a Basic user name.
    if request.authorization and request.authorization.username:
        given.setdefault("client_id", request.authorization.username)
    try:
        asked = read_parameters(given, CodeExchange)
        secret, scopes = handshake.exchange_code(
            runtime(), asked.code, asked.code_verifier, asked.client_id, asked.redirect_uri
        )
    except BadRequest as error:
        return NotGranted("invalid_request", str(error.description))
    except Refusal as refusal:
        return NotGranted("invalid_grant", str(refusal))
    return Granted(secret, "Bearer", " ".join(scopes))


def server_metadata() -> dict[str, Any]:
    """Where the handshake's endpoints are (RFC 8414)."""
    base_url = runtime().settings.base_url
    return {
        "issuer": base_url,
        "authorization_endpoint": base_url + AUTHORIZE_PATH,
        "token_endpoint": base_url + PREFIX + TOKEN_RULE,
        "scopes_supported": list(api_tokens.SCOPES),
        "response_types_supported": ["code"],
        "grant_types_supported": [_GRANT],
        "code_challenge_methods_supported": ["S256"],
        "token_endpoint_auth_methods_supported": ["none"],
        "authorization_response_iss_parameter_supported": True,
    }
