"""Errors that a person can act on."""


class Refusal(Exception):
    """Something cannot be done, and the message tells the person why.

    The command prints it and exits with 1; pages and the API show it.
    """
