"""Templates compiled once for each language, with their fixed sentences already translated."""

from collections.abc import Callable, Iterator
from functools import cache

from flask import Flask, current_app
from jinja2 import Environment, Template
from jinja2.ext import Extension
from jinja2.lexer import Token, TokenStream

from app.locales.translations import LANGUAGES, language_prefix, translator_for
from app.web.design import asset

_REGISTRY = "templates by language"
_CALL_ON_TEXT = ["name", "lparen", "string", "rparen"]


class _FixedCalls(Extension):
    """Makes a call such as `_("Search")` while compiling, so that its result is static text."""

    def filter_stream(self, stream: TokenStream) -> Iterator[Token]:
        functions: dict[str, Callable[[str], str]] = self.environment.fixed_calls  # type: ignore[attr-defined]
        tokens: list[Token] = []
        for token in stream:
            tokens.append(token)
            if [each.type for each in tokens[-4:]] == _CALL_ON_TEXT and tokens[-5].type != "dot":
                name, _, text, _ = tokens[-4:]
                if name.value in functions:
                    tokens[-4:] = [Token(text.lineno, "string", functions[name.value](text.value))]
        return iter(tokens)


def template_in(language: str, name: str) -> Template:
    load: Callable[[str, str], Template] = current_app.extensions[_REGISTRY]
    return load(language, name)


def install(app: Flask) -> None:
    environments: dict[str, Environment] = {}

    @cache
    def load(language: str, name: str) -> Template:
        template = environments[language].get_template(name)
        template.globals = dict(template.globals)  # Jinja's ChainMap is slow to copy at each render
        return template

    app.extensions[_REGISTRY] = load
    for language in LANGUAGES:
        translator = translator_for(language)
        environment = environments[language] = app.jinja_env.overlay(extensions=[_FixedCalls])
        environment.extend(fixed_calls={"_": translator.gettext, "asset": asset})
        environment.globals = app.jinja_env.globals | {
            "_": translator.gettext,
            "ngettext": translator.ngettext,
            "language": language,
            "prefix": language_prefix(language),
        }
