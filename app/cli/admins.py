"""`pricefold admin`: the people who run the site."""

import sys

import click

from app.cli.terminal import say, start_runtime
from app.merchants import accounts


@click.group()
def admin() -> None:
    """Add, list and remove admins."""


@admin.command()
@click.argument("email")
def add(email: str) -> None:
    """Add an admin. The password is prompted for, or read from standard input."""
    runtime = start_runtime()
    accounts.add_login(runtime, accounts.clean_email(email), _new_password())
    say(f"Added {email}. Log in at {runtime.settings.base_url}/admin/")


@admin.command()
@click.argument("email")
def password(email: str) -> None:
    """Set an admin's password, and log them out everywhere."""
    accounts.set_admin_password(start_runtime(), email, _new_password())
    say(f"Set the password of {email}.")


@admin.command()
@click.argument("email")
def remove(email: str) -> None:
    """Remove an admin."""
    accounts.remove_admin(start_runtime(), email)
    say(f"Removed {email}.")


@admin.command("list")
def list_admins() -> None:
    """Print the admins' addresses."""
    with start_runtime().db.reading() as connection:
        for email in accounts.admin_emails(connection):
            click.echo(email)


def _new_password() -> str:
    if sys.stdin.isatty():
        return click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)
    return sys.stdin.readline().rstrip("\r\n")
