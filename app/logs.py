"""Logs for long-running commands: JSON Lines, or plain lines on a terminal."""

import json
import logging
import sys
from datetime import UTC, datetime
from typing import Any

_OWN_ATTRIBUTES = {*vars(logging.makeLogRecord({})), "message", "asctime"}
_TALKATIVE = ("alembic", "rq", "_granian")


class StructuredFormatter(logging.Formatter):
    """Whatever a call passes as `extra` becomes a field."""

    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        moment = datetime.fromtimestamp(record.created, UTC)
        fields: dict[str, Any] = {
            name: value for name, value in vars(record).items() if name not in _OWN_ATTRIBUTES
        }
        trace = self.formatException(record.exc_info) if record.exc_info else None
        if not self._as_json:
            pairs = "".join(f" {name}={value}" for name, value in fields.items())
            line = f"{moment:%H:%M:%S} {record.levelname.lower()}: {record.getMessage()}{pairs}"
            return f"{line}\n{trace}" if trace else line
        entry = {
            "time": moment.isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "process": record.process,
            "event": record.getMessage(),
        }
        return json.dumps(entry | fields | ({"trace": trace} if trace else {}), default=str)


def start_logging(level: str) -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(StructuredFormatter(as_json=not sys.stderr.isatty()))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    # The level is for our own logs alone: libraries' debug lines can hold addresses and secrets.
    logging.getLogger("app").setLevel(level.upper())
    for name in _TALKATIVE:
        logging.getLogger(name).setLevel(logging.WARNING)
