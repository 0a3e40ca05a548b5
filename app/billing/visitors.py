"""Who clicked: a person or a bot, and a keyed hash of the address until that is erased."""

from datetime import timedelta
from functools import cache, lru_cache
from hashlib import blake2s
from typing import Any

from sqlalchemy import delete, select

from app.billing.tables import click_visitors
from app.database.bulk import among, in_pages
from app.runtime import Runtime

# The list is one large pattern, whose time grows with the text. Browsers send about 150.
_LONGEST_USER_AGENT = 512
_ERASED_AT_ONCE = 500


def visitor_of(runtime: Runtime, address: str) -> bytes:
    return blake2s(address.encode(), key=runtime.shared(_key), digest_size=16).digest()


def is_bot(user_agent: str) -> bool:
    """Every browser names itself, so a missing name is a script's."""
    return not user_agent.strip() or _is_listed(user_agent[:_LONGEST_USER_AGENT])


def erase_old_visitors(runtime: Runtime) -> None:
    before = runtime.now() - timedelta(days=runtime.settings.visitor_days)
    click_id = click_visitors.c.click_id
    old = select(click_id).where(click_visitors.c.at <= before)
    for rows in in_pages(runtime.billing_db, old, click_id, _ERASED_AT_ONCE):
        with runtime.billing_db.writing() as connection:
            connection.execute(
                delete(click_visitors).where(among(click_id, (row.click_id for row in rows)))
            )


@lru_cache(maxsize=20_000)
def _is_listed(user_agent: str) -> bool:
    return bool(_bot_list().is_crawler(user_agent))


@cache
def _bot_list() -> Any:
    from crawlerdetect import CrawlerDetect

    return CrawlerDetect()


def _key(runtime: Runtime) -> bytes:
    return runtime.keys.lasting("visitors")
