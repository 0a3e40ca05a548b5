"""Runs tasks. As with pulls, a running task is backed by a lock that dies with its holder."""

import logging
import time
from datetime import timedelta
from typing import Any

from sqlalchemy import Row, bindparam, delete, select, update

from app.catalog.progress import Progress
from app.errors import Refusal
from app.jobs.registry import JOBS, Job
from app.runtime import Runtime
from app.tasks.tables import DONE, FAILED, QUEUED, RUNNING, SECRET_BINDING, tasks
from feeds.problems import FeedError

KEPT_FOR = timedelta(days=1)
MAX_INTERRUPTIONS = 3
OUR_FAULT = "This failed because of a fault on our side. Try again later."
_SECONDS_BETWEEN_NOTES = 0.5
_DUE = (
    select(tasks.c.id, tasks.c.job)
    .where(tasks.c.state == QUEUED, tasks.c.due_at <= bindparam("now"))
    .where(tasks.c.job.in_(bindparam("jobs", expanding=True)))
    .order_by(tasks.c.due_at)
    .limit(8)
)

log = logging.getLogger(__name__)


def enrol_periodic_jobs(runtime: Runtime) -> None:
    now = runtime.now()
    rows = [
        {"id": name, "job": name, "state": QUEUED, "due_at": now, "created_at": now}
        for name, job in JOBS.items()
        if job.every
    ]
    with runtime.db.writing() as connection:
        connection.execute(runtime.db.upsert(tasks).on_conflict_do_nothing(), rows)


def due_tasks(runtime: Runtime, lane: str) -> list[Row[Any]]:
    names = [name for name, job in JOBS.items() if job.lane == lane]
    with runtime.db.reading() as connection:
        return list(connection.execute(_DUE, {"now": runtime.now(), "jobs": names}))


def run_next_task(runtime: Runtime, lane: str) -> bool:
    for due in due_tasks(runtime, lane):
        with runtime.db.lock(_lock_name(due.id), wait=False) as won:
            if won and (task := _claim(runtime, due.id, JOBS[due.job])):
                _finish(runtime, task, **_run(runtime, task))
                return True
    return False


def free_abandoned_tasks(runtime: Runtime) -> None:
    running = select(tasks).where(tasks.c.state == RUNNING, tasks.c.job.in_(JOBS))
    with runtime.db.reading() as connection:
        task_ids = connection.scalars(running.with_only_columns(tasks.c.id)).all()
    for task_id in task_ids:
        with runtime.db.lock(_lock_name(task_id), wait=False) as won:
            with runtime.db.reading() as connection:
                task = connection.execute(running.where(tasks.c.id == task_id)).first()
            if not won or task is None:
                continue
            log.warning("job interrupted", extra={"job": task.job})
            count = task.interruptions + 1
            if count < MAX_INTERRUPTIONS:
                _set(runtime, task_id, state=QUEUED, due_at=runtime.now(), interruptions=count)
            else:
                _finish(runtime, task, error=OUR_FAULT)


def prune_tasks(runtime: Runtime) -> None:
    old = delete(tasks).where(tasks.c.finished_at < runtime.now() - KEPT_FOR)
    with runtime.db.writing() as connection:
        task_ids = connection.scalars(old.returning(tasks.c.id)).all()
    for task_id in task_ids:
        (runtime.settings.data_dir / "locks" / _lock_name(task_id)).unlink(missing_ok=True)


def _claim(runtime: Runtime, task_id: str, job: Job) -> Row[Any] | None:
    now = runtime.now()
    due = update(tasks).where(tasks.c.id == task_id, tasks.c.state == QUEUED, tasks.c.due_at <= now)
    # The next run is set now, so that a `run_soon` during this one is not overwritten.
    claim = due.values(state=RUNNING, due_at=now + (job.every or timedelta()))
    with runtime.db.writing() as connection:
        return connection.execute(claim.returning(tasks)).first()


def _run(runtime: Runtime, task: Row[Any]) -> dict[str, Any]:
    job, arguments = JOBS[task.job], task.arguments or {}
    try:
        if job.every:
            job.load()(runtime)
            return {}
        if task.sealed_secret is not None:
            binding = SECRET_BINDING.format(id=task.id)
            arguments["secret"] = runtime.keys.unseal(task.sealed_secret, binding).decode()
        return {"result": job.load()(runtime, _noting_progress(runtime, task.id), **arguments)}
    except (Refusal, FeedError) as refusal:
        log.warning("job refused", extra={"job": task.job, "cause": str(refusal)})
        return {"error": str(refusal)}
    except Exception:
        log.exception("job failed", extra={"job": task.job})
        return {"error": OUR_FAULT}


def _finish(runtime: Runtime, task: Row[Any], result: Any = None, error: str | None = None) -> None:
    if JOBS[task.job].every:
        _set(runtime, task.id, state=QUEUED, error=error, interruptions=0)
    else:
        ended = {"finished_at": runtime.now(), "sealed_secret": None, "stage": None}
        _set(runtime, task.id, state=FAILED if error else DONE, result=result, error=error, **ended)


def _noting_progress(runtime: Runtime, task_id: str) -> Progress:
    noted_at = 0.0

    def note(stage: str, done: int, total: int | None) -> None:
        nonlocal noted_at
        if time.monotonic() - noted_at >= _SECONDS_BETWEEN_NOTES:
            _set(runtime, task_id, stage=stage, done=done, total=total)
            noted_at = time.monotonic()

    return note


def _set(runtime: Runtime, task_id: str, **values: Any) -> None:
    with runtime.db.writing() as connection:
        connection.execute(update(tasks).where(tasks.c.id == task_id).values(values))


def _lock_name(task_id: str) -> str:
    return f"task-{task_id}"
