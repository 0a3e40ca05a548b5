"""When a feed is next pulled."""

import random
from datetime import timedelta

from feeds.http.response import MAX_POSTPONEMENT

# After the first to the fourth failure in a row. The fifth pauses the feed.
BACK_OFF = tuple(timedelta(minutes=minutes) for minutes in (10, 30, 120, 360))
PAUSING_FAILURES = len(BACK_OFF) + 1
_JITTER_SHARE = 0.1
_LONGEST_JITTER = timedelta(minutes=5)


def wait_after_success(interval_minutes: int, max_age: timedelta) -> timedelta:
    interval = timedelta(minutes=interval_minutes)
    return max(interval, _jittered(max(interval, max_age)))


def wait_after_failure(failures: int, retry_after: timedelta) -> timedelta:
    return _jittered(max(BACK_OFF[min(failures, len(BACK_OFF)) - 1], retry_after))


def _jittered(wait: timedelta) -> timedelta:
    """Feeds that were added together drift apart. Never earlier, so that max-age holds."""
    jitter = min(wait * _JITTER_SHARE, _LONGEST_JITTER) * random.random()
    return min(wait + jitter, MAX_POSTPONEMENT)
