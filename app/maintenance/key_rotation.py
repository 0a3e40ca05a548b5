"""Encrypts every stored secret anew under another master key, in one transaction."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import SecretStr
from sqlalchemy import Column, Connection, select, update

from app.database.erasing import erasing
from app.database.schema import declare_all_tables, keyring, main_metadata
from app.errors import Refusal
from app.keys import KEY_FILE, Keys, new_master_key
from app.maintenance.folder_use import using_folder
from app.runtime import SEED_BINDING, Runtime, open_runtime
from app.settings import Settings

_NEXT_KEY_FILE = f"{KEY_FILE}.next"


def rotate_key(runtime: Runtime, new_master: str) -> int:
    """Return the number of secrets. The caller must have stored the new key already."""
    if len(new_master) < 32:
        raise Refusal("The new key needs 32 characters or more, as from `openssl rand -hex 32`.")
    declare_all_tables()
    columns = {keyring.c.sealed_seed: SEED_BINDING} | dict(_sealed_columns())
    with (
        using_folder(runtime.settings, alone=True),
        erasing(runtime.db, {column.table for column in columns}) as connection,
    ):
        resealed = sum(
            _reseal(connection, column, bound_to, runtime.keys, Keys(new_master))
            for column, bound_to in columns.items()
        )
    return resealed - 1  # the seed is ours, not a merchant's


def rotate_key_file(settings: Settings) -> int:
    """The new key is on disk before the database needs it, so that a crash loses nothing."""
    key_file, next_file = settings.data_dir / KEY_FILE, settings.data_dir / _NEXT_KEY_FILE
    if next_file.exists() and not _opens(settings) and _opens(settings, next_file):
        next_file.replace(key_file)
    runtime = open_runtime(settings)
    try:
        new_master = new_master_key()
        next_file.touch(0o600)
        with next_file.open("w", encoding="ascii") as file:
            file.write(new_master + "\n")
            file.flush()
            os.fsync(file.fileno())
        try:
            count = rotate_key(runtime, new_master)
        except Refusal:
            next_file.unlink()
            raise
    finally:
        runtime.close()
    next_file.replace(key_file)
    return count


def _opens(settings: Settings, key_file: Path | None = None) -> bool:
    if key_file:
        key = key_file.read_text(encoding="ascii").strip()
        settings = settings.model_copy(update={"secret_key": SecretStr(key)})
    try:
        open_runtime(settings).close()
    except Refusal:
        return False
    return True


def _sealed_columns() -> Iterator[tuple[Column[Any], str]]:
    """A column says that it is sealed with info={"bound_to": a format string over its row}."""
    for table in main_metadata.sorted_tables:
        for column in table.columns:
            if "bound_to" in column.info:
                yield column, column.info["bound_to"]


def _reseal(
    connection: Connection, column: Column[Any], bound_to: str, old: Keys, new: Keys
) -> int:
    table = column.table
    sealed = select(table).where(column.is_not(None)).with_for_update()
    rows = connection.execute(sealed).mappings().all()
    for row in rows:
        binding = bound_to.format_map(row)
        this_row = update(table).where(*(key == row[key] for key in table.primary_key))
        connection.execute(
            this_row.values({column: new.seal(old.unseal(row[column], binding), binding)})
        )
    return len(rows)
