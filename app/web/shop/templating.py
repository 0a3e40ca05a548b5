"""Templates compiled once for each language, with their fixed sentences already translated."""

import re
from collections.abc import Callable, Iterator
from functools import cache

from flask import Flask, current_app
from jinja2 import Environment, Template, nodes
from jinja2.compiler import CodeGenerator, Frame
from jinja2.ext import Extension
from jinja2.lexer import Token, TokenStream
from markupsafe import escape

from app.locales.translations import LANGUAGES, language_prefix, translator_for
from app.web.design import asset

_REGISTRY = "templates by language"
_CALL_ON_TEXT = ["name", "lparen", "string", "rparen"]
_has_markup = re.compile("[&<>\"']").search


class _FixedCalls(Extension):
    """Makes a call such as `_("Search")` while compiling, so that its result is static text.

    The names that depend only on the language become static text too.
    """

    def filter_stream(self, stream: TokenStream) -> Iterator[Token]:
        functions: dict[str, Callable[[str], str]] = self.environment.fixed_calls  # type: ignore[attr-defined]
        constants: dict[str, str] = self.environment.fixed_names  # type: ignore[attr-defined]
        tokens: list[Token] = []
        for token in stream:
            if token.type == "name" and token.value in constants and tokens[-1].type != "dot":
                token = Token(token.lineno, "string", constants[token.value])
            tokens.append(token)
            if [each.type for each in tokens[-4:]] == _CALL_ON_TEXT and tokens[-5].type != "dot":
                name, _, text, _ = tokens[-4:]
                if name.value in functions:
                    tokens[-4:] = [Token(text.lineno, "string", functions[name.value](text.value))]
        return iter(tokens)


def escaped(value: object) -> str:
    """MarkupSafe's `escape`, without making a Markup of text that holds nothing to escape."""
    return value if type(value) is str and not _has_markup(value) else escape(value)


class _Generator(CodeGenerator):
    """Compiled templates escape a value only to join it to their output, so plain text will do."""

    def visit_Template(self, node: nodes.Template, frame: Frame | None = None) -> None:
        super().visit_Template(node, frame)
        self.writeline(f"from {__name__} import escaped as escape")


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
        environment.code_generator_class = _Generator
        # A template asks for its layout and its parts at each render.
        environment.get_template = cache(environment.get_template)  # type: ignore[method-assign]
        environment.extend(
            fixed_calls={"_": translator.gettext, "asset": asset},
            fixed_names={"LANGUAGE": language, "PREFIX": language_prefix(language)},
        )
        environment.globals = app.jinja_env.globals | {
            "_": translator.gettext,
            "ngettext": translator.ngettext,
        }
