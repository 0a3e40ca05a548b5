import stat

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import select

from app.catalog.tables import offer_details
from app.database.bulk import among, in_pages, insert_rows, update_rows
from app.errors import Refusal
from app.keys import KEY_FILE
from app.runtime import open_runtime
from app.settings import Settings, load_settings
from migrations.draft import declared_tables
from tests.support.installation import on_both_databases


def test_first_run_generates_a_key_that_only_the_owner_can_read(tmp_path):
    settings = Settings(data_dir=tmp_path / "new")
    first, second = open_runtime(settings), open_runtime(settings)
    assert stat.S_IMODE((settings.data_dir / KEY_FILE).stat().st_mode) == 0o600
    assert stat.S_IMODE(settings.data_dir.stat().st_mode) == 0o700
    assert first.keys == second.keys
    assert open_runtime(Settings(data_dir=tmp_path / "other")).keys != first.keys


@on_both_databases
def test_a_key_that_does_not_fit_stops_start_up(setting_values):
    with pytest.raises(Refusal, match="does not fit this database"):
        open_runtime(Settings(**setting_values | {"secret_key": "another key " * 4}))


def test_a_database_from_a_later_release_is_refused(runtime):
    with runtime.db.writing() as connection:
        connection.exec_driver_sql("UPDATE main_revision SET version_num = '9999'")
    with pytest.raises(Refusal, match="later release"):
        open_runtime(runtime.settings)


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("PRICEFOLD_SECRET_KEY", "hunter2"),
        ("DATABASE_URL", "mysql://root:hunter2@db/shop"),
        ("FEED_ALLOW_HTTP", "hunter2"),
    ],
)
def test_a_wrong_setting_is_named_without_its_value(monkeypatch, variable, value):
    monkeypatch.setenv(variable, value)
    with pytest.raises(Refusal, match=variable) as refusal:
        load_settings()
    assert "hunter2" not in str(refusal.value)


@on_both_databases
def test_migrations_build_the_declared_tables(runtime):
    for db in (runtime.db, runtime.billing_db):
        declared = declared_tables(db.name)

        def ours(name, kind, _parents, declared=declared):
            return kind != "table" or name in declared.tables

        with db.reading() as connection:
            context = MigrationContext.configure(connection, opts={"include_name": ours})
            assert compare_metadata(context, declared) == []


@on_both_databases
def test_bulk_rows_round_trip_and_a_failed_transaction_leaves_nothing(runtime):
    awkward = 'tab\t "quote" \\N %s ü'
    columns = ["offer_id", "description", "images"]
    with runtime.db.writing() as connection:
        insert_rows(connection, offer_details, columns, [(n, awkward, None) for n in range(5)])
        update_rows(connection, offer_details, columns[1:], [(None, '[{"url":"ü"}]', 3)])
    with pytest.raises(KeyError), runtime.db.writing() as connection:
        insert_rows(connection, offer_details, columns, [(9, "lost", None)])
        raise KeyError
    query = select(offer_details).where(among(offer_details.c.offer_id, [1, 3, 4, 9]))
    pages = list(in_pages(runtime.db, query, offer_details.c.offer_id, size=2))
    assert pages == [[(1, awkward, None), (3, None, [{"url": "ü"}])], [(4, awkward, None)]]


@on_both_databases
def test_a_lock_has_one_holder(runtime):
    with runtime.db.lock("work") as first, runtime.db.lock("work", wait=False) as second:
        assert (first, second) == (True, False)
    with runtime.db.lock("work", wait=False) as again:
        assert again
