"""Telling an accessory from the product that it is for."""

from matching.reading import Reading

_FOR = frozenset(
    {"for", "fits", "compatible", "fur", "fuer", "passend", "para", "pour", "per", "compatibile"}
    | {"dla", "voor", "sobib", "jaoks", "sopii", "для"}
)
_WITH = frozenset(
    {"with", "w", "incl", "inc", "including", "and", "plus", "mit", "inkl", "und", "con", "avec"}
    | {"et", "y", "e", "koos", "ja", "z", "ze", "i", "met", "med", "no", "without", "ohne", "sin"}
)
_NOUNS = frozenset(
    ["case", "cover", "protector", "sleeve", "pouch", "skin", "strap", "charger", "dock", "holder", "bracket", "replacement", "spare", "refill", "tempered", "earpads", "umbris", "kaitseumbris", "kaitseklaas", "kaitsekile", "kaaned", "rihm", "laadija", "hoidik", "funda", "carcasa", "correa", "cargador", "soporte", "recambio", "repuesto", "hulle", "schutzhulle", "tasche", "schutzfolie", "panzerglas", "schutzglas", "displayschutz", "ladegerat", "halterung", "coque", "housse", "etui", "chargeur", "custodia", "pellicola", "cinturino", "caricatore", "caricabatterie", "ricambio", "suojakuori", "kuori", "kotelo", "panssarilasi", "naytonsuoja", "laturi", "ranneke", "pokrowiec", "ladowarka", "uchwyt", "hoesje"]
)


_LONGEST_NAME = 3  # "tempered glass protector"


def is_accessory_of(accessory: Reading, product: Reading) -> bool:
    """Whether the first title names something made for what the second one names."""
    return _says_for(accessory, product) or _adds_accessory_noun(accessory, product)


def _says_for(accessory: Reading, product: Reading) -> bool:
    """ "Lens hood for Canon RF 50" against "Canon RF 50"."""
    if _FOR.isdisjoint(accessory.pieces) or not _FOR.isdisjoint(product.words):
        return False
    at = next(at for at, piece in enumerate(accessory.pieces) if piece in _FOR)
    thing = set(accessory.pieces[:at]) - {*accessory.brand, *product.brand, *product.pieces[:1]}
    target = [piece for piece in accessory.pieces[at:] if piece not in _FOR | _WITH][:2]
    return (
        bool(thing and target) and product.words.isdisjoint(thing) and product.words >= set(target)
    )


def _adds_accessory_noun(accessory: Reading, product: Reading) -> bool:
    """ "Pixel 8 silicone case" against "Pixel 8", but not "AirPods with charging case"."""
    if _NOUNS.isdisjoint(accessory.pieces) or not _NOUNS.isdisjoint(product.words):
        return False
    at = next(at for at, piece in enumerate(accessory.pieces) if piece in _NOUNS)
    if not _WITH.isdisjoint(accessory.pieces[max(at - 4, 0) : at]):
        return False
    return len(accessory.words - product.words - _FOR) <= _LONGEST_NAME
