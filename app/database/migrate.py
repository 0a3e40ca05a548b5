"""Brings a database up to this release's tables."""

from typing import TYPE_CHECKING

from sqlalchemy import Connection, inspect

from app.database.connection import Database
from app.errors import Refusal
from feeds.bundled_folders import MIGRATIONS

if TYPE_CHECKING:
    from alembic.config import Config


def migrate(db: Database) -> None:
    # Revisions are the files' numbers, so the usual start needs no import of Alembic.
    known = sorted(path.name.partition("_")[0] for path in (MIGRATIONS / db.name).glob("*.py"))
    stored = _stored_revision(db)
    if stored == known[-1]:
        return
    if stored is not None and stored not in known:
        raise Refusal(
            f"The {db.name} database is at revision {stored}, from a later release of Pricefold. "
            "Install that release again."
        )
    from alembic import command

    with db.lock("migrate"):
        if db.is_sqlite:
            with db.reading() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
        with db.writing() as connection:
            command.upgrade(alembic_config(db.name, connection), "head")


def alembic_config(name: str, connection: Connection) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": connection, "version_table": _version_table(name)})
    config.set_main_option("path_separator", "newline")
    for option, folder in ("script_location", MIGRATIONS), ("version_locations", MIGRATIONS / name):
        config.set_main_option(option, str(folder).replace("%", "%%"))
    return config


def _version_table(name: str) -> str:
    return f"{name}_revision"


def _stored_revision(db: Database) -> str | None:
    table = _version_table(db.name)
    with db.reading() as connection:
        if not inspect(connection).has_table(table):
            return None
        return connection.exec_driver_sql(f"SELECT version_num FROM {table}").scalar()
