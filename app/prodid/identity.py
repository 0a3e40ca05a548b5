"""Gives each record its item, variant and family. An id, once given, names one thing for good.

An item is found by its GTIN. Without one, it is found by the source's own identifiers, then by
brand and MPN. Items never merge, so no source can make two products one.
"""

import hashlib
import secrets
import time
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, select, update

from app.database.bulk import among, insert_rows
from app.database.schema import to_json
from app.prodid.tables import FAMILY, ITEM, VARIANT, entities, entity_names
from feeds.prodid.records import Identifiers, Record

_LONGEST_NAME = 120


class Place(NamedTuple):
    item: str
    variant: str | None
    family: str | None


class _Names(NamedTuple):
    gtin: str | None
    finding: list[str]  # the names to find the item by, where its GTIN does not
    further: list[str]  # its other GTINs, which lead to it until a record puts one of them first
    variant: str | None
    family: str | None


def item_with_gtin(connection: Connection, gtin: str) -> str | None:
    for name in f"gtin:{gtin}", f"further:{gtin}":
        if opid := connection.scalar(
            select(entity_names.c.opid).where(entity_names.c.name == name)
        ):
            return opid
    return None


def place_records(
    connection: Connection, source_id: int, given: Sequence[tuple[Record, Identifiers]]
) -> tuple[list[Place], int]:
    """Also says how many rows that added. The caller holds the writing lock."""
    names = [_names_of(source_id, *each) for each in given]
    register = _Register(connection, source_id, names)
    places = [
        Place(
            register.item(n), register.group(n.variant, VARIANT), register.group(n.family, FAMILY)
        )
        for n in names
    ]
    return places, register.save()


def _names_of(source_id: int, record: Record, identifiers: Identifiers) -> _Names:
    gtin, *further = identifiers.gtins or [""]
    finding = [f"own:{source_id}:{own}" for own in identifiers.own] + identifiers.mpns
    variant = family = None
    if group := record.get("group"):
        family = _short(f"family:{source_id}:{group}")
        axes = sorted(record.get("variant", {}).items())
        variant = _short(f"variant:{source_id}:{to_json([group, axes])}")
    further = [f"further:{number}" for number in further]
    return _Names(gtin or None, list(map(_short, finding)), further, variant, family)


def _short(name: str) -> str:
    if len(name) <= _LONGEST_NAME:
        return name
    return f"{name[:60]}#{hashlib.sha256(name.encode()).hexdigest()}"


class _Register:
    def __init__(self, connection: Connection, source_id: int, batch: list[_Names]) -> None:
        self._connection, self._source_id = connection, source_id
        # Ids of one batch start alike, which keeps their index pages together.
        self._prefix = f"{time.time_ns() // 1000:014x}"
        self._new: dict[str, tuple[str, str | None]] = {}  # the kind and GTIN of each new id
        self._new_names: list[tuple[str, str]] = []
        self._completed: dict[str, str] = {}  # older items that have now been given a GTIN
        asked = {
            name
            for n in batch
            for name in (n.gtin and f"gtin:{n.gtin}", n.variant, n.family, *n.finding, *n.further)
            if name
        }
        query = select(entity_names, entities.c.source_id, entities.c.gtin).join(
            entities, entities.c.opid == entity_names.c.opid
        )
        rows = connection.execute(query.where(among(entity_names.c.name, asked))).all()
        self._opid_of = {name: opid for name, opid, _, _ in rows}
        # Only the source that first spoke of an item may say which GTIN it has.
        self._open = {opid for _, opid, first, gtin in rows if first == source_id and not gtin}

    def item(self, names: _Names) -> str:
        found = filter(None, map(self._opid_of.get, names.finding))
        if names.gtin is None:
            opid = next(found, None)
            if opid is None:
                self._open.add(opid := self._mint(ITEM))
        elif (opid := self._opid_of.get(f"gtin:{names.gtin}")) is None:
            opid = next((each for each in found if each in self._open), None) or self._mint(ITEM)
            self._open.discard(opid)
            if opid in self._new:
                self._new[opid] = ITEM, names.gtin
            else:
                self._completed[opid] = names.gtin
            self._bind(f"gtin:{names.gtin}", opid)
        for name in (*names.finding, *names.further):
            self._bind(name, opid)
        return opid

    def group(self, name: str | None, kind: str) -> str | None:
        if name and name not in self._opid_of:
            self._bind(name, self._mint(kind))
        return name and self._opid_of[name]

    def save(self) -> int:
        rows = [(opid, kind, gtin, self._source_id) for opid, (kind, gtin) in self._new.items()]
        insert_rows(self._connection, entities, ("opid", "kind", "gtin", "source_id"), rows)
        insert_rows(self._connection, entity_names, ("name", "opid"), self._new_names)
        if self._completed:
            completing = update(entities).where(entities.c.opid == bindparam("item"))
            changes = [{"item": opid, "gtin": gtin} for opid, gtin in self._completed.items()]
            self._connection.execute(completing, changes)
        return len(rows) + len(self._new_names)

    def _mint(self, kind: str) -> str:
        opid = self._prefix + secrets.token_hex(9)
        self._new[opid] = kind, None
        return opid

    def _bind(self, name: str, opid: str) -> None:
        if name not in self._opid_of:
            self._opid_of[name] = opid
            self._new_names.append((name, opid))
