"""The stated limits of a page and of an item."""

MB = 1024 * 1024

MAX_COMPRESSED_BYTES = 200 * MB
MAX_PAGE_BYTES = 1024 * MB
MAX_ITEMS = 500_000
MAX_PAGES = 50
MAX_DEPTH = 256  # libxml2's own limit
MAX_ITEM_BYTES = 5 * MB

MAX_ID_LENGTH = 200
MIN_TITLE_LENGTH = 5
MAX_TITLE_LENGTH = 250
MAX_URL_LENGTH = 4000
MAX_TEXT_LENGTH = 1000  # names, categories and attribute values
MAX_DESCRIPTION_BYTES = 50 * 1024
MAX_DESCRIPTION_TAGS = 10_000  # parsing HTML takes time quadratic in its depth
MAX_IMAGES = 50
MAX_ATTRIBUTES = 200
MAX_PRICE = 10**12
