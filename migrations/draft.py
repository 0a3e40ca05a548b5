"""Drafts the next migration from the difference between the tables in the code and the database.

python -m migrations.draft main "Add the feed's note"
"""

import sys
import tempfile
from pathlib import Path
from typing import Any

from alembic import command
from sqlalchemy import False_, MetaData, True_, TypeDecorator

from app.database.connection import BILLING, MAIN, open_databases
from app.database.migrate import alembic_config
from app.database.schema import billing_metadata, declare_all_tables, main_metadata
from app.settings import Settings


def declared_tables(name: str) -> MetaData:
    declare_all_tables()
    return {MAIN: main_metadata, BILLING: billing_metadata}[name]


def _render_portably(kind: str, value: Any, _context: object) -> str | bool:
    """Plain types, which outlive ours, and defaults that both databases understand."""
    if kind == "server_default" and isinstance(getattr(value, "arg", None), True_ | False_):
        return f"sa.{value.arg}()"
    if kind == "type" and isinstance(value, TypeDecorator):
        return f"sa.{value.impl!r}"
    return False


def draft(name: str, message: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        databases = open_databases(Settings(data_dir=Path(folder), database_url=None))
        with next(db for db in databases if db.name == name).writing() as connection:
            config = alembic_config(name, connection)
            command.upgrade(config, "head")
            config.attributes.update(
                target_metadata=declared_tables(name), render_item=_render_portably
            )
            number = len(list((Path(__file__).parent / name).glob("*.py"))) + 1
            command.revision(config, message, autogenerate=True, rev_id=f"{number:04d}")


if __name__ == "__main__":
    draft(*sys.argv[1:])
