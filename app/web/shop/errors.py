"""Error pages, for the whole site. They read nothing from the database, which may be the fault."""

from flask import Flask, Response, current_app, request
from werkzeug.exceptions import BadRequest, HTTPException

from app.errors import Refusal
from app.locales.translations import language_prefix, translatable, translator_for
from app.web.shop.view import language_of

_UNUSABLE = (
    translatable("That did not work"),
    translatable("We could not use that request. Go back and try again."),
)
_OUR_FAULT = (
    translatable("Something went wrong on our side"),
    translatable("Please try again in a moment."),
)
_WORDS = {
    403: (translatable("Not allowed"), translatable("You may not open this page.")),
    404: (
        translatable("There is no such page"),
        translatable("The address may be mistyped. A search may find what you were after."),
    ),
    413: (translatable("That is too large"), translatable("Send something smaller.")),
    429: (translatable("Too many attempts"), translatable("Please wait a while, then try again.")),
}


def _error_page(error: HTTPException) -> Response:
    status = error.code or 500
    heading, advice = _WORDS.get(status, _OUR_FAULT if status >= 500 else _UNUSABLE)
    # A rate limit describes itself in the limiter's notation, which helps nobody.
    if error.description and error.description != type(error).description and status != 429:
        advice = error.description
    language = language_of(request.path)
    page = current_app.jinja_env.get_template("error.html").render(
        _=translator_for(language).gettext,
        language=language,
        prefix=language_prefix(language),
        status=status,
        heading=heading,
        advice=advice,
    )
    return Response(page, status, error.get_headers())


def install(app: Flask) -> None:
    app.register_error_handler(HTTPException, _error_page)
    app.register_error_handler(Refusal, lambda refusal: _error_page(BadRequest(str(refusal))))
