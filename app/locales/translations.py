"""The shopper's sentences in each language. English is the text in the code and templates."""

from functools import cache
from pathlib import Path
from typing import Any

LANGUAGES = {"en": "English", "et": "Eesti", "es": "Español"}
SOURCE_LANGUAGE = "en"


def translatable(text: str) -> str:
    """Marks a sentence that is translated where it is shown, not where it is written."""
    return text


class Translator:
    def __init__(self, sentences: dict[str, str]) -> None:
        self._sentences = sentences

    def gettext(self, text: str, /, **values: object) -> str:
        text = self._sentences.get(text, text)
        return text.format_map(values) if values else text

    def ngettext(self, one: str, many: str, count: int, /, **values: object) -> str:
        """All three languages have one form for 1 and one for any other count."""
        return self.gettext(one if count == 1 else many, **{"count": count} | values)


def catalogue_path(language: str) -> Path:
    return Path(__file__).with_name(f"{language}.po")


@cache
def translator_for(language: str) -> Translator:
    if language == SOURCE_LANGUAGE:
        return Translator({})
    from babel.messages.pofile import read_po

    sentences: dict[str, str] = {}
    with catalogue_path(language).open("rb") as file:
        for message in read_po(file):
            forms: Any = message.id, message.string
            sentences.update(zip(*forms, strict=True) if message.pluralizable else [forms])
    return Translator({text: translated for text, translated in sentences.items() if translated})


def language_prefix(language: str) -> str:
    """What a page's path starts with in this language."""
    return "" if language == SOURCE_LANGUAGE else f"/{language}"
