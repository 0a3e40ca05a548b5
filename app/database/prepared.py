"""Statements for the hottest paths, compiled once and handed straight to the driver.

That takes a tenth of the time of `Connection.execute`. Values go in and come out as they are
stored: microseconds for a Moment, ISO text for a date.
"""

from typing import Any

from sqlalchemy import ClauseElement, Connection
from sqlalchemy.dialects import sqlite
from sqlalchemy.exc import DBAPIError


class Prepared:
    def __init__(self, statement: ClauseElement) -> None:
        self._statement = statement
        self._by_dialect: dict[str, tuple[str, dict[str, Any]]] = {}

    def run(self, connection: Connection, **values: Any) -> list[tuple[Any, ...]]:
        """Every call must give the same names. For an INSERT, they are its columns."""
        dialect = connection.dialect
        sql, constants = self._by_dialect.get(dialect.name) or self._compile(connection, values)
        driver: Any = connection.connection.driver_connection
        try:
            cursor = driver.execute(sql, constants | values)
            return cursor.fetchall() if cursor.description else []
        except dialect.loaded_dbapi.Error as error:
            raise DBAPIError.instance(sql, None, error, dialect.loaded_dbapi.Error) from error

    def _compile(
        self, connection: Connection, values: dict[str, Any]
    ) -> tuple[str, dict[str, Any]]:
        name = connection.dialect.name
        dialect = sqlite.dialect(paramstyle="named") if name == "sqlite" else connection.dialect
        compiled = self._statement.compile(dialect=dialect, column_keys=list(values))
        self._by_dialect[name] = str(compiled), dict(compiled.params)
        return self._by_dialect[name]
