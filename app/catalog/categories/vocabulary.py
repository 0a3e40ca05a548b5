"""What people call the categories."""

from app.catalog.categories.taxonomy import Category, categories_by_name


def categories_called(name: str) -> list[Category]:
    return categories_by_name().get(name, [])
