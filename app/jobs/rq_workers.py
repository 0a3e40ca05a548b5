"""The lanes as RQ queues. A job carries its lane's name and nothing else."""

import logging
import signal
import threading
from collections.abc import Sequence

from redis import Redis, RedisError
from rq import Queue, Worker
from rq.serializers import JSONSerializer

from app.child_processes import exit_with_parent
from app.jobs import lanes
from app.jobs.processes import Children, job_modules
from app.settings import Settings, load_settings

_SECONDS_BETWEEN_RESTARTS = 1

log = logging.getLogger(__name__)


def connect(settings: Settings, timeout: float | None = 5) -> Redis:
    assert settings.redis_url
    url = settings.redis_url.get_secret_value()
    return Redis.from_url(url, socket_connect_timeout=5, socket_timeout=timeout)


def enqueue(redis: Redis, lane: str, count: int) -> None:
    """Top the lane's queue up, so that it stays short while no worker is free."""
    queue = _queue(redis, lane)
    for _ in range(count - queue.count):
        queue.enqueue(
            work_lane, lane, job_timeout=lanes.HUNG_AFTER_SECONDS, result_ttl=0, failure_ttl=3600
        )


def work_lane(lane: str) -> None:
    exit_with_parent()  # the watch did not survive RQ's fork
    lanes.work_lane(load_settings(), lane)


def run_workers(settings: Settings, chosen_lanes: Sequence[str]) -> None:
    """Keep each lane's RQ workers running until a signal says to stop."""
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    children = Children(settings, [__name__, *job_modules()])
    log.info("worker started", extra={"lanes": list(chosen_lanes)})
    try:
        while not stop.is_set():
            missing = {
                lane: lanes.capacity(settings, lane) - children.count(lane) for lane in chosen_lanes
            }
            if any(missing.values()) and _answers(settings):
                for lane, count in missing.items():
                    for _ in range(count):
                        children.start(lane, _work, lane)
            stop.wait(_SECONDS_BETWEEN_RESTARTS)
    finally:
        children.stop()


def _answers(settings: Settings) -> bool:
    try:
        with connect(settings) as redis:
            return bool(redis.ping())
    except RedisError as error:
        log.warning("Redis does not answer", extra={"cause": str(error)})
        return False


def _work(settings: Settings, lane: str) -> None:
    redis = connect(settings, timeout=None)  # RQ sets one that outlasts its blocking read
    worker = Worker([_queue(redis, lane)], connection=redis, serializer=JSONSerializer)
    worker.max_connection_wait_time = 5
    worker.work(logging_level="WARNING")


def _queue(redis: Redis, lane: str) -> Queue:
    return Queue(f"pricefold-{lane}", connection=redis, serializer=JSONSerializer)
