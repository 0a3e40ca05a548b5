"""Finds the top-level data folders, which a wheel carries inside this package."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent

SCHEMAS = _ROOT / "vertical-schemas"
EXAMPLES = _ROOT / "feed-examples"
MIGRATIONS = _ROOT / "migrations"
