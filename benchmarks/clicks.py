"""Clicks a second through `pricefold serve`, with wrk on the same cores.

Nearly every click is the costliest kind: from a new visitor, held against a budget, and billed.
The billing database starts with a million clicks in it.
"""

from collections.abc import Iterator

from sqlalchemy import func, select

from app.billing.budgets import set_budget
from app.billing.check import ledger_faults
from app.billing.links import go_path
from app.billing.reasons import Reason
from app.billing.tables import clicks
from app.billing.upkeep import close_books
from app.catalog.tables import offers
from app.runtime import open_runtime
from app.settings import Settings
from benchmarks.click_history import add_clicks, import_shops
from benchmarks.harness import Figure, environment, scratch_folder
from benchmarks.web_load import load, serving
from feeds.money import UNIT

_AMPLE = 10**8 * UNIT


def run(scale: float) -> Iterator[Figure]:
    earlier, seconds = int(1_000_000 * scale), max(5, int(20 * scale))
    with scratch_folder() as folder:
        env = environment(folder / "data")
        import_shops(env, folder, dict.fromkeys(("shop-a", "shop-b"), max(50, int(25_000 * scale))))
        runtime = open_runtime(
            Settings(data_dir=folder / "data", database_url=None, secret_key=None)
        )
        add_clicks(runtime, earlier)
        close_books(runtime)
        with runtime.db.reading() as connection:
            on_sale = connection.execute(select(offers.c.id, offers.c.merchant_id)).all()
        for merchant_id in {offer.merchant_id for offer in on_sale}:
            set_budget(runtime, merchant_id, _AMPLE, _AMPLE)
        paths = [go_path(runtime, offer.id) for offer in on_sale]
        with serving(env) as port:
            warm_up = load(port, paths, folder, 5)
            measured = load(port, paths, folder, seconds)
        new = select(func.count()).where(clicks.c.id > earlier)
        with runtime.billing_db.reading() as connection:
            stored = connection.execute(new).scalar_one()
            billed = connection.execute(new.where(clicks.c.reason == Reason.BILLED)).scalar_one()
        lost = max(0, warm_up.answered + measured.answered - stored)
        yield Figure("Clicks, 32 connections", measured.per_second, "/s", at_least=1500)
        yield Figure("99th percentile at that load", measured.p99_ms, "ms")
        yield Figure("Billed", 100 * billed / stored, "%", at_least=99)
        yield Figure("Failed, or answered but not stored", measured.failed + lost, "", at_most=0)
        yield Figure("Faults in the ledger afterwards", len(ledger_faults(runtime)), "", at_most=0)
        runtime.close()
