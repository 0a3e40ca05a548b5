"""Turns a merchant's description into HTML that is safe to put in a page."""

import nh3

from feeds.fields import Findings
from feeds.limits import MAX_DESCRIPTION_BYTES, MAX_DESCRIPTION_TAGS

# No links, which would lead past the click, and no pictures, which could track a shopper.
_CLEANER = nh3.Cleaner(
    tags={
        *("p", "br", "hr", "div", "blockquote", "pre", "code", "h2", "h3", "h4", "h5", "h6"),
        *("b", "strong", "i", "em", "u", "s", "sub", "sup", "small"),
        *("ul", "ol", "li", "dl", "dt", "dd"),
        *("table", "caption", "thead", "tbody", "tfoot", "tr", "th", "td"),
    },
    clean_content_tags={"script", "style", "title", "iframe", "noscript", "template"},
    attributes={"*": set(), "td": {"colspan", "rowspan"}, "th": {"colspan", "rowspan"}},
    link_rel=None,
)
_FIELD = "description"


def read_description(value: object, found: Findings) -> str | None:
    text = value if type(value) is str else found.optional(value, _FIELD)
    if not text:
        return None
    if not text.isprintable():
        text = found.without_controls(text, _FIELD).replace("\r\n", "\n").replace("\r", "\n")
    if "<" in text or "&" in text or ">" in text:
        if len(text) > MAX_DESCRIPTION_TAGS and text.count("<") > MAX_DESCRIPTION_TAGS:
            message = f"The description has more than {MAX_DESCRIPTION_TAGS:,} tags."
            found.note("description_too_long", _FIELD, message)
            return None
        spells_characters = "&#" in text
        text = _CLEANER.clean(text)
        if spells_characters:
            text = found.without_controls(text, _FIELD)
    text = text.strip()
    if len(text) > MAX_DESCRIPTION_BYTES // 4 and len(text.encode()) > MAX_DESCRIPTION_BYTES:
        message = f"The description has {len(text.encode()):,} bytes after sanitising."
        found.note("description_too_long", _FIELD, message)
    return text or None
