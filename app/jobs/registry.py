"""Every background job. A job may be killed at any point, so it must be safe to repeat."""

from dataclasses import dataclass
from datetime import timedelta
from pkgutil import resolve_name
from typing import Any

# Each lane has processes of its own, so that work in one never waits for another.
PULLS, QUICK, LONG, UPKEEP = "pulls", "quick", "long", "upkeep"


@dataclass(frozen=True)
class Job:
    function: str  # "module:name"
    lane: str = UPKEEP
    every: timedelta | None = None

    def load(self) -> Any:
        return resolve_name(self.function)


# A periodic job is called as function(runtime).
# One without `every` runs when `request_task` asks for it, as
# function(runtime, progress, **arguments), and returns its result as something JSON can hold.
JOBS = {
    "refit_matching": Job(
        "app.catalog.title_matching_training:refit_when_due", UPKEEP, timedelta(hours=6)
    ),
    "price_alerts": Job("app.shoppers.alert_watch:send_due_alerts", every=timedelta(minutes=1)),
    "send_mail": Job("app.notices.sending:send_due_mail", QUICK, timedelta(seconds=30)),
}
