from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.catalog.categories.suggesting import Evidence, suggest
from app.catalog.categories.taxonomy import category


def first(path, vertical="products", **known):
    return category(suggest(Evidence(vertical, path, **known))[0].category_id).name()


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        pytest.param("Kitchen|Toasters", "Toasters", id="the taxonomy's own word"),
        pytest.param("Home / Cooling / Fridges", "Refrigerators", id="a shop's word"),
        pytest.param("Televisions > Zentrix > 65", "Televisions", id="a brand and a size last"),
        pytest.param("Monitors > Sale", "Computer Monitors", id="a sale last"),
        pytest.param("Cats > Toys", "Cat Toys", id="two steps make the name"),
        pytest.param("Jeans > Women", "Jeans", id="an audience last"),
        pytest.param("Guitars > Electric", "Electric Guitars", id="a qualifier last"),
        pytest.param("Toasters > Stainless steel", "Toasters", id="a qualifier of no category"),
        pytest.param("Dogs > Sunscreen", "Pet Sunscreen", id="one name in two departments"),
        pytest.param("Football > Corner flags", "Soccer Corner Flags", id="a British word"),
        pytest.param("Kitchen > Nut crackers", "Nutcrackers", id="one word written as two"),
        pytest.param("Kochen > Pfannendeckel", "Pot & Pan Lids", id="a part left out by a hyphen"),
        pytest.param("Hogar » Iluminacion » Lamparas de mesa", "Table Lamps", id="Spanish"),
        pytest.param("Küche > Edelstahltoaster", "Toasters", id="a German compound"),
        pytest.param("Cuisine > Gaufriers", "Waffle Irons", id="French"),
        pytest.param("Keittiö > Leivänpaahtimet", "Toasters", id="Finnish"),
        pytest.param("Arvutid > Mängurihiired", "Mice & Trackballs", id="an Estonian compound"),
    ],
)
def test_from_the_path(path, expected):
    assert first(path) == expected


@pytest.mark.parametrize(
    ("vertical", "path", "expected"),
    [
        ("apartments", "Alquiler > Pisos", "Flats to Rent"),
        ("apartments", "Houses > For sale", "Houses for Sale"),
        ("pets", "Kutsikad", "Dogs"),
        ("jobs", "Warehouse work", "Transport & Logistics"),
    ],
)
def test_each_vertical_stays_in_its_tree(vertical, path, expected):
    assert first(path, vertical) == expected


def test_titles_speak_when_the_path_does_not():
    titles = ["Lenovo IdeaPad sülearvuti", "Acer Aspire 15 laptop with backpack"]
    assert first("Cat 17", titles=titles) == "Laptops"


def test_titles_choose_between_two_meanings():
    assert first("Jigsaws", titles=["Harbour 1000 piece jigsaw puzzle"]) == "Jigsaw Puzzles"


def test_what_a_thing_is_for_does_not_make_it_that_thing():
    assert first("Phone cases", titles=["Clear shell for iPhone 15"]) == "Mobile Phone Cases"


def test_listings_in_several_places_suggest_the_category_that_holds_them():
    placed = Counter({"el-6-6": 5, "el-6-8": 5})
    assert first("Misc", offer_count=12, listings_in=placed) == "Computers"


def test_no_evidence_gives_no_suggestion():
    assert suggest(Evidence("products", "Zzyzx > Misc")) == []


@given(st.text(max_size=40) | st.text("ae >/&,1-", max_size=20))
def test_any_path_is_safe(path):
    found = suggest(Evidence("products", path, titles=[path]))
    assert len(found) <= 3
    assert all(0 <= each.confidence <= 1 and category(each.category_id) for each in found)
