"""An admin's word that a source speaks for a brand."""

from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row, insert, select, update

from app.errors import Refusal
from app.prodid.sources import announce
from app.prodid.tables import grants
from feeds.identifiers import names_no_brand, normalise_brand
from feeds.prodid.documents import host_of


def grants_of(connection: Connection, source_id: int) -> list[Row[Any]]:
    """Revoked ones too, newest first."""
    own = select(grants).where(grants.c.source_id == source_id)
    return list(connection.execute(own.order_by(grants.c.id.desc())))


def grant(
    connection: Connection, source: Row[Any], brand: str, evidence: str, by: str, now: datetime
) -> None:
    if source.hosts is None:
        raise Refusal(f"No crawl has found a document of {source.name} yet.")
    if len(brand) > 256 or names_no_brand(brand):
        raise Refusal("Name the brand as it stands in the source's records.")
    if not evidence.startswith("https://") or not host_of(evidence):
        raise Refusal("Give the https:// address of the evidence, such as a GS1 look-up.")
    brand = normalise_brand(brand)
    announce(connection, source.id, now)  # first, since it locks the source's row
    if any(g.brand == brand and not g.revoked_at for g in grants_of(connection, source.id)):
        raise Refusal(f"{source.name} is trusted for {brand} already.")
    values = {"brand": brand, "evidence": evidence, "granted_by": by, "granted_at": now}
    connection.execute(insert(grants).values(source_id=source.id, **values))


def revoke(connection: Connection, source_id: int, grant_id: int, now: datetime) -> str:
    """Returns the brand."""
    standing = update(grants).where(
        grants.c.id == grant_id, grants.c.source_id == source_id, grants.c.revoked_at.is_(None)
    )
    brand = connection.scalar(standing.values(revoked_at=now).returning(grants.c.brand))
    if brand is None:
        raise Refusal("That grant has been revoked already.")
    announce(connection, source_id, now)
    return brand
