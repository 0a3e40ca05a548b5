"""What billing tells a merchant by email. Each call takes a transaction of the main database."""

from typing import Any

from sqlalchemy import Connection, Row

from app.billing.amounts import in_words
from app.billing.budgets import DAILY, Limit
from app.merchants.mail import mail_merchant
from app.runtime import Runtime


def mail_budget_notice(
    runtime: Runtime, main: Connection, merchant_id: int, limit: Limit, key: str
) -> None:
    reached = limit.is_reached
    renewal = "at midnight UTC" if limit.period == DAILY else "on the first of next month (UTC)"
    outlook = (
        "What is left pays for no further click, so your offers are hidden"
        if reached
        else "Once it is spent, your offers are hidden"
    )
    subject = f"Your {limit.period} budget is {'spent' if reached else 'nearly spent'}"
    body = (
        f"Clicks have used {in_words(limit.spent)} of your {limit.period} budget of "
        f"{in_words(limit.amount)}. You are never charged more than the budget.\n\n"
        f"{outlook} until it renews {renewal}, or until you raise it:\n"
        f"{runtime.settings.base_url}/portal/billing\n"
    )
    mail_merchant(main, merchant_id, subject, body, runtime.now(), key)


def mail_statement(runtime: Runtime, main: Connection, statement: Row[Any]) -> None:
    subject = f"Your statement for {statement.month:%B %Y}"
    body = (
        f"Statement {statement.id} comes to {in_words(statement.total)}.\n\n"
        "It lists every charge and credit, click by click:\n"
        f"{runtime.settings.base_url}/portal/billing/statements/{statement.id}\n"
    )
    key = f"statement/{statement.id}"
    mail_merchant(main, statement.merchant_id, subject, body, runtime.now(), key)


def mail_answer(
    runtime: Runtime,
    main: Connection,
    merchant_id: int,
    click_numbers: str,
    credit: str | None,
    answer: str,
) -> None:
    subject = f"Your dispute was {'credited' if credit else 'rejected'}"
    paragraphs = [
        f"An admin has looked at the clicks that you disputed: {click_numbers}.",
        f"Your next statement credits {credit}." if credit else "The charges stand.",
        answer,
        f"{runtime.settings.base_url}/portal/clicks/disputes\n",
    ]
    mail_merchant(main, merchant_id, subject, "\n\n".join(filter(None, paragraphs)), runtime.now())
