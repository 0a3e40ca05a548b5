"""Checks how a draft document, or a resource that it names, is served."""

from feeds.problems import quote
from feeds.skumd.addresses import is_root, shown
from feeds.skumd.draft.document import Document
from feeds.skumd.report import Verdict
from feeds.skumd.retrieval import Fault, Retrieved

MARKDOWN = "text/markdown"


def check_arrival(got: Retrieved, verdict: Verdict) -> bool:
    """Whether there is a body to read."""
    url = shown(got.requested)
    if got.redirected and (is_root(got.requested) or got.fault is Fault.UNSAFE):
        verdict.add(
            "HTTP_REDIRECT_FORBIDDEN", f"The address redirects. {got.reason}".strip(), url=url
        )
    elif got.fault is Fault.UNSAFE:
        verdict.add("RESOURCE_UNREACHABLE", got.reason, url=url)
    if got.fault is Fault.UNCERTAIN:
        verdict.leave_unfinished("RESOURCE_UNREACHABLE", got.reason, url)
    elif got.fault is Fault.OVER_BUDGET:
        verdict.leave_unfinished("RESOURCE_LIMIT_EXCEEDED", got.reason, url)
    elif got.fault is Fault.TOO_LARGE:
        verdict.add("RESOURCE_LIMIT_EXCEEDED", got.reason, url=url)
    elif got.fault is Fault.STATUS:
        verdict.add("HTTP_STATUS_INVALID", got.reason, url=url)
    return got.fault is None


def check_delivery(got: Retrieved, verdict: Verdict, media_type: str = MARKDOWN) -> bool:
    """Whether there is a body that may be what was asked for."""
    if not check_arrival(got, verdict):
        return False
    if got.media_type != media_type:
        message = f"The media type is {quote(got.media_type)}, not {media_type}."
        verdict.add("HTTP_MEDIA_TYPE_MISMATCH", message, url=shown(got.requested))
    return not is_fallback(got, verdict)


def is_fallback(got: Retrieved, verdict: Verdict) -> bool:
    if got.is_html:
        message = "The address answers 200 with a web page."
        verdict.add("HTTP_SOFT_FALLBACK", message, url=shown(got.requested))
    return got.is_html


def check_served(
    got: Retrieved, document: Document | None, syntax_failed: bool, verdict: Verdict
) -> None:
    """What the response's headers and its parsed body must agree on."""
    url = shown(got.requested)
    if syntax_failed:
        verdict.add("RESOURCE_PARSE_FAILED", "The body is not a sound draft document.", url=url)
    elif document is None:
        verdict.unfinished.add("online")
    elif (declared := document.data.get("content_language")) and got.language:
        ours = f"{declared.lower()}-"
        served = [f"{tag.strip().lower()}-" for tag in got.language.split(",")]
        if not any(ours.startswith(tag) or tag.startswith(ours) for tag in served):
            message = f"Content-Language is {quote(got.language)}, and the document {declared}."
            verdict.add("HTTP_CONTENT_LANGUAGE_MISMATCH", message, "/content_language", url=url)
