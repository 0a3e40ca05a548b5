"""Offers as the title matcher's records."""

from collections.abc import Iterable

from app.catalog.identity import global_gtin
from app.catalog.match_plan import Group
from app.catalog.members import Member
from app.catalog.tables import RETIRED
from matching.records import Frequencies, Record
from matching.terms import terms

# Feeds often give all variants one title, and say the rest in these attributes.
_VARIANT_ATTRIBUTES = {
    "storage_gb": "{} GB",
    "multipack": "pack of {}",
    "color": "{}",
    "size": "size {}",
}


class WorkingSet:
    """Groups that are compared with each other. A record's group is its place in `groups`."""

    def __init__(
        self, seekers: list[Group], others: Iterable[Group], frequencies: Frequencies | None = None
    ) -> None:
        new = dict.fromkeys(group.current() for group in seekers)
        self.groups = list(new | dict.fromkeys(group.current() for group in others))
        self.frequencies = frequencies
        self.members = [member for group in self.groups for member in group.members]
        self.records = [
            record_of(member, number, is_new=member.is_due and number < len(new))
            for number, group in enumerate(self.groups)
            for member in group.members
        ]


def record_of(member: Member, group: int, is_new: bool = True) -> Record:
    return Record(
        title=described(member),
        merchant=member.merchant_id,
        group=group,
        is_new=is_new,
        brand=member.brand,
        mpn=member.mpn,
        gtin=global_gtin(member),
        price=member.price,
        currency=member.currency,
        wear=wear(member),
    )


def wear(member: Member) -> str:
    """A retired offer counts as another unit, so that its shop's replacement may join it."""
    if member.state == RETIRED:
        return RETIRED
    return "" if member.condition == "new" else f"{member.condition} {member.grade or ''}"


def described(member: Member) -> str:
    """The title, with the variant's attributes that it leaves out."""
    if not member.attributes:
        return member.title
    attributes = member.decoded_attributes()
    phrases, said = [member.title], set(terms(member.title))
    for name, phrase in _VARIANT_ATTRIBUTES.items():
        if value := attributes.get(name):
            stated = phrase.format(f"{value:g}" if isinstance(value, float) else value)
            if not said.issuperset(terms(stated)[-1:]):
                phrases.append(stated)
    return " ".join(phrases)
