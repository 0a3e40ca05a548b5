"""`pricefold skumd`: validates, selects from and audits SKU.md documents, with no database."""

import sys
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path
from typing import IO, Any

import click
import msgspec

from app.errors import Refusal
from feeds.skumd.addresses import origin_of, shown
from feeds.skumd.draft.document import LARGEST, has_front_matter
from feeds.skumd.report import DRAFT, ERROR, PASSED, V1, Issue, Report
from feeds.skumd.retrieval import REQUEST_SECONDS, Retrieved, from_network
from feeds.skumd.v1.model import Product

_COLOURS = {"passed": "green", "matched": "green", "error": "red", "failed": "red"}
_source = click.argument("source", metavar="FILE|URL")
_json = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


@click.group()
def skumd() -> None:
    """Work with SKU.md documents, version 1.0.0 or 0.10-draft."""


@skumd.command()
@_source
@click.option("--url", metavar="PUBLISHED_URL", help="Where the file will be published.")
@click.option(
    "--scope",
    type=click.Choice([*V1.scopes, *DRAFT.scopes]),
    help="How far to check; either version's names do. Default: document, or published for a URL.",
)
@click.option("--allow-origin", multiple=True, metavar="URL", help="Approve another site (draft).")
@_json
def validate(
    source: str, url: str | None, scope: str | None, allow_origin: tuple[str, ...], as_json: bool
) -> None:
    """Check a document. Exits with 0 only if it passed.

    Use - for standard input. A folder is checked offline, as the root of a 1.0.0 site.
    """
    from feeds.skumd.validation import Validator

    approved = {origin_of(origin) or "" for origin in allow_origin}
    if "" in approved:
        raise click.BadParameter("give a whole https:// address", param_hint="--allow-origin")
    validator = Validator(_fetch, datetime.now(UTC), scope, approved)
    if _is_url(source):
        if url:
            raise click.UsageError("--url says where a file will be published; this is a URL.")
        report = validator.check_url(source)
    elif Path(source).is_dir():
        if not url or scope not in (None, "graph"):
            raise click.UsageError("A folder is checked as a graph, and needs its --url.")
        report = validator.check_folder(Path(source), url)
    else:
        report = validator.check_content(_read(source), source, url)
    _print(report) if as_json else click.echo(_report_text(report))
    sys.exit(0 if report.status == PASSED else 1)


@skumd.command()
@_source
@click.option(
    "--where",
    multiple=True,
    required=True,
    metavar="CONDITION",
    help="As in 'weight lte 1.5 kg', 'color in red blue' or 'runtime gte 9 h when screen off'.",
)
@_json
def select(source: str, where: tuple[str, ...], as_json: bool) -> None:
    """Say whether a 1.0.0 product and each of its variants meet every condition."""
    from feeds.skumd.v1 import selection

    conditions = []
    for text in where:
        try:
            conditions.append(selection.read_condition(text))
        except ValueError as error:
            raise click.BadParameter(f"{text!r}: {error}", param_hint="--where") from error
    results = selection.select(_product(source), conditions)
    if as_json:
        _print({"results": results})
        return
    for result in results:
        click.echo(f"{result.scope}: {_coloured(result.status)}")
        for text, outcome in zip(where, result.outcomes, strict=True):
            value = " ".join(filter(None, (outcome.value, outcome.unit)))
            notes = ", ".join(map(shown, filter(None, (outcome.reason, value, *outcome.sources))))
            click.echo(f"  {text}: {outcome.status} ({notes})")


@skumd.command()
@_source
@click.option("--date", type=click.DateTime(["%Y-%m-%d"]), help="Warn of reviews too old by then.")
@_json
def audit(source: str, date: datetime | None, as_json: bool) -> None:
    """List the gaps in a 1.0.0 product's evidence. Exits with 1 if one is an error."""
    from feeds.skumd.v1.audit import audit as audit_product

    result = audit_product(_product(source), date.date() if date else None)
    if as_json:
        _print(result)
    else:
        for issue in result.issues:
            lines = [f"{_coloured(issue.severity)} {issue.code} at {issue.location}"]
            click.echo("\n  ".join([*lines, *map(shown, issue.sources), f"Fix: {issue.repair}\n"]))
        click.echo(
            "{attributes_proven} of {attributes} attributes are proven.".format_map(result.coverage)
        )
    sys.exit(any(issue.severity == ERROR for issue in result.issues))


@skumd.command()
@_source
@click.option("--existing", type=click.File("rb"), help="The JSON-LD that the page has now.")
def jsonld(source: str, existing: IO[bytes] | None) -> None:
    """Propose a JSON-LD patch from a 1.0.0 product's reviewed attributes."""
    from feeds.skumd.v1.json_ld import propose

    product, decoder = _product(source), msgspec.json.Decoder(float_hook=Decimal)
    try:
        _print(propose(product, existing and decoder.decode(existing.read().decode("utf-8-sig"))))
    except (ValueError, RecursionError) as error:
        raise Refusal(f"The existing JSON-LD cannot be used: {error}.") from error


def _is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def _fetch(url: str, max_bytes: int, seconds: float) -> Retrieved:
    from app.merchants.http_client import http_client
    from app.settings import load_settings

    return from_network(http_client(load_settings()))(url, max_bytes, seconds)


def _read(path: str) -> bytes:
    """One byte more than any document may have is enough to refuse it."""
    try:
        with click.open_file(path, "rb") as file:
            return file.read(LARGEST + 1)
    except OSError as error:
        raise Refusal(f"Cannot read {path}: {error.strerror}.") from error


def _product(source: str) -> Product:
    from feeds.skumd.v1.parsing import parse

    if _is_url(source):
        got = _fetch(source, LARGEST, REQUEST_SECONDS)
        if got.fault:
            raise Refusal(got.reason)
        content, url = got.body, got.url
    else:
        content, url = _read(source), None
    parsed = parse(content, url)
    if isinstance(parsed.document, Product):
        return parsed.document
    issues = [] if has_front_matter(content) else parsed.verdict.issues
    message = "This is not a valid SKU.md 1.0.0 product document."
    raise Refusal("\n\n".join([message, *map(_issue_text, issues[:10])]))


def _print(value: Any) -> None:
    click.echo(msgspec.json.format(msgspec.json.Encoder(decimal_format="number").encode(value)))


def _coloured(word: str) -> str:
    return click.style(word, fg=_COLOURS.get(word, "yellow"))


def _issue_text(issue: Issue, target: str | None = None) -> str:
    label = f"{_coloured(issue.severity)} {issue.code}{' (heuristic)' if issue.heuristic else ''}"
    place = issue.place(target)
    return f"{label}{f' at {place}' if place else ''}\n  {issue.message}\n  Fix: {issue.repair}"


def _report_text(report: Report) -> str:
    paragraphs = [_issue_text(issue, report.target.url) for issue in report.issues]
    if report.issues_omitted:
        paragraphs.append(f"… and {report.issues_omitted:,} more of the same codes.")
    version = report.spec_version.removeprefix("sku.md/")
    what = f"SKU.md {version} {report.target.document_type or 'document'}"
    lines = [
        f"{what}, scope {report.scope}: {_coloured(report.status)}",
        "Layers: " + ", ".join(f"{layer} {status}" for layer, status in report.layers.items()),
    ]
    if report.coverage:
        lines.append(f"Coverage: {report.coverage.sentence()}")
    if report.heuristics:
        lines.append(f"Checked by heuristics only: {'; '.join(report.heuristics)}")
    return "\n\n".join([*paragraphs, "\n  ".join(lines)])
