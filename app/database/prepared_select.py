"""A prepared SELECT whose moments and JSON come out decoded."""

from typing import Any

import msgspec
from sqlalchemy import Connection, Select

from app.database.prepared import Prepared
from app.database.schema import Json, Moment, from_micros

_DECODERS: dict[type, Any] = {Moment: from_micros, Json: msgspec.json.decode}


class PreparedSelect:
    def __init__(self, query: "Select[*tuple[Any, ...]]") -> None:
        self._prepared = Prepared(query)
        self._decoders = [
            (place, _DECODERS[type(column.type)])
            for place, column in enumerate(query.selected_columns)
            if type(column.type) in _DECODERS
        ]

    def rows(self, connection: Connection, **values: Any) -> list[list[Any]]:
        rows = list(map(list, self._prepared.run(connection, **values)))
        for place, decode in self._decoders:
            for row in rows:
                if row[place] is not None:
                    row[place] = decode(row[place])
        return rows
