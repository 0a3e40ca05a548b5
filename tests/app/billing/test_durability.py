import os

import pytest
from sqlalchemy import func, select

from app.billing.budgets import set_budget
from app.billing.judging import Visit
from app.billing.recording import record_click
from app.billing.tables import budgets, clicks
from tests.support.catalogue import import_items, item


@pytest.mark.parametrize(
    ("change", "table"),
    [
        (lambda runtime: record_click(runtime, 1, Visit("", "192.0.2.1", "")), clicks),
        (lambda runtime: set_budget(runtime, 1, 5, None), budgets),
    ],
)
def test_a_commit_is_on_the_disk_before_it_is_answered(runtime, monkeypatch, change, table):
    import_items(runtime, "a", [item(1)])
    synced = []

    def note(descriptor):
        with runtime.billing_db.reading() as connection:
            rows = connection.scalar(select(func.count()).select_from(table))
        synced.append((os.fstat(descriptor).st_ino, rows))

    monkeypatch.setattr(os, "fsync", note)
    change(runtime)
    assert synced == [((runtime.settings.data_dir / "billing.sqlite-wal").stat().st_ino, 1)]
