"""`pricefold backup`, `restore` and `key rotate`."""

from pathlib import Path

import click

from app.cli.merchants import read_secret
from app.cli.terminal import say, start_runtime
from app.keys import KEY_FILE
from app.maintenance import backups, key_rotation
from app.settings import load_settings


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
def backup(file: Path) -> None:
    """Write the databases, the key file and stored media to a new zip FILE."""
    settings = load_settings()
    backups.write_backup(settings, file)
    key = "needs PRICEFOLD_SECRET_KEY" if settings.secret_key else f"holds {KEY_FILE}"
    say(f"Wrote {file}. It {key}; keep it safe.")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Set the data that is there now aside.")
def restore(file: Path, replace: bool) -> None:
    """Check a backup and put it in the data folder."""
    settings = load_settings()
    aside = backups.restore_backup(settings, file, replace)
    say(f"Restored {file} into {settings.data_dir}.")
    if aside:
        say(f"The earlier data is in {aside}. Delete it when you are sure.")


@click.group()
def key() -> None:
    """Rotate the master key."""


@key.command()
def rotate() -> None:
    """Encrypt all secrets under a new master key. Stop `serve` and `worker` first.

    With PRICEFOLD_SECRET_KEY set, the new key is prompted for, or read from standard input.
    """
    settings = load_settings()
    if settings.secret_key:
        count = key_rotation.rotate_key(start_runtime(), read_secret("New key").strip())
        advice = "Set PRICEFOLD_SECRET_KEY to the new key on every host."
    else:
        count = key_rotation.rotate_key_file(settings)
        advice = f"The new key is in {settings.data_dir / KEY_FILE}."
    secrets = "1 secret" if count == 1 else f"{count:,} secrets"
    say(f"Encrypted {secrets} under the new key, and logged everyone out. {advice}")
