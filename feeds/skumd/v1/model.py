"""What a 1.0.0 document says."""

import msgspec

VERSION_URL = "https://sku.md/spec/1.0.0/"
VERSION_LINE = f"SKU.md: [1.0.0]({VERSION_URL})"
MAX_BYTES = 65_536
MAX_LINE_BYTES = 8_192
WHOLE_PRODUCT = "product"  # the scope that is no variant

# In their normative order; the first of each is required.
CATALOG_SECTIONS = ("Catalog", "Product knowledge", "Policies", "Contact", "Extensions")
SOURCED_SECTIONS = (
    *("Facts", "Identifiers", "Variants", "Guidance"),
    *("Limitations", "Compatibility", "Questions"),
)
PRODUCT_DATA = "Product data"
IDENTITY_LABELS = ("SKU", "Brand", "MPN", "GTIN", "Group")


class Link(msgspec.Struct, frozen=True):
    label: str
    url: str


class LinkItem(msgspec.Struct, frozen=True):
    text: str
    links: tuple[Link, ...]


class SourcedItem(msgspec.Struct, frozen=True):
    text: str
    sources: tuple[str, ...]


class Identity(msgspec.Struct, frozen=True):
    sku: str | None = None
    brand: str | None = None
    mpn: str | None = None
    gtin: str | None = None
    group: str | None = None


class Variant(msgspec.Struct, frozen=True):
    id: str
    url: str
    identity: Identity = Identity()


class Evidence(msgspec.Struct, frozen=True):
    id: str
    url: str
    quote: str
    kind: str
    checked: str  # YYYY-MM-DD, as text because the year 0000 is allowed
    review: str
    reachable: str


class Attribute(msgspec.Struct, frozen=True):
    id: str
    key: str
    type: str
    state: str
    scope: str
    evidence: tuple[str, ...] = ()
    value: str | None = None  # as written, so that a number keeps its digits
    unit: str | None = None
    conditions: str | None = None


class Live(msgspec.Struct, frozen=True):
    id: str
    scope: str
    kind: str
    url: str


class ProductData(msgspec.Struct):
    identity: Identity = Identity()
    variants: list[Variant] = []
    evidence: list[Evidence] = []
    attributes: list[Attribute] = []
    live: list[Live] = []


class Catalog(msgspec.Struct):
    title: str
    summary: str
    website: Link
    sections: dict[str, list[LinkItem]]

    def knowledge_urls(self) -> list[str]:
        items = self.sections.get("Product knowledge", [])
        return [link.url for item in items for link in item.links]


class Product(msgspec.Struct):
    title: str
    summary: str
    catalog: Link
    page: Link
    updated: str
    sections: dict[str, list[SourcedItem]]
    data: ProductData = msgspec.field(default_factory=ProductData)

    def source_urls(self) -> list[str]:
        return [url for items in self.sections.values() for item in items for url in item.sources]
