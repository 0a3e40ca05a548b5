"""How long work tells a progress bar or a portal page where it stands."""

from collections.abc import Callable

# The stage, how much is done, and the total if it is known.
Progress = Callable[[str, int, int | None], None]


def unwatched(stage: str, done: int, total: int | None) -> None:
    """The Progress of work that nobody is watching."""
