"""What a feed's earlier snapshots left in the catalogue, as far as the next diff needs it."""

from sqlalchemy import ColumnElement, Connection, select

from app.catalog.tables import LIVE, RETIRED, offers
from app.database.bulk import stored


class LastSnapshot:
    """Offers are named by their external ids."""

    def __init__(self) -> None:
        self.current: dict[int, str] = {}  # by fingerprint: the same item needs no work
        self.warnings: dict[int, str] = {}  # by fingerprint
        self.departed: dict[int, str] = {}  # by fingerprint: pushed or expired since
        self.present: list[str] = []  # not retired, and not in `current`
        self.held: set[str] = set()
        self.unconfirmed: set[str] = set()

    def load(self, connection: Connection, feed_id: int) -> None:
        offer = offers.c
        ours = (offer.feed_id == feed_id) & (offer.state != RETIRED)
        plain = (
            (offer.state == LIVE)
            & offer.fingerprint.is_not(None)
            & offer.warnings.is_(None)
            & offer.pushed_at.is_(None)
            & offer.held_since.is_(None)
            & offer.unconfirmed_since.is_(None)
        )
        unusual = False
        query = select(offer.fingerprint, offer.external_id, plain)
        for rows in connection.execute(query.where(ours)).partitions(10_000):
            self.current |= {fingerprint: name for fingerprint, name, usual in rows if usual}
            unusual = unusual or not all(usual for _, _, usual in rows)
        if unusual:
            self._load_unusual(connection, ours & ~plain)

    def _load_unusual(self, connection: Connection, which: ColumnElement[bool]) -> None:
        names = ("fingerprint", "external_id", "state", "warnings", "pushed_at", "held_since")
        columns = (stored(offers.c[name]) for name in (*names, "unconfirmed_since"))
        rows = connection.execute(select(*columns).where(which))
        for fingerprint, name, state, warnings, pushed, held, unconfirmed in rows:
            if fingerprint is not None and state == LIVE and not pushed:
                self.current[fingerprint] = name
                if warnings:
                    self.warnings[fingerprint] = warnings
            else:
                self.present.append(name)
                if fingerprint is not None and not unconfirmed:
                    self.departed[fingerprint] = name
            if held:
                self.held.add(name)
            if unconfirmed:
                self.unconfirmed.add(name)

    def __len__(self) -> int:
        return len(self.current) + len(self.present)
