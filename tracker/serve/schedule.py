"""Runs a job now and then on its schedule, until told to stop."""

import threading
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Any

from apscheduler.executors.debug import DebugExecutor
from apscheduler.schedulers.background import BackgroundScheduler
from apscheduler.triggers.interval import IntervalTrigger

from tracker.config.cron import cron_trigger
from tracker.config.tracked import Schedule

DEFAULT_INTERVAL = timedelta(hours=6)


def trigger(schedule: Schedule) -> Any:
    if schedule.cron:
        return cron_trigger(schedule.cron, schedule.timezone)
    return IntervalTrigger(
        seconds=(schedule.every or DEFAULT_INTERVAL).total_seconds(), timezone=schedule.timezone
    )


def run(job: Callable[[], None], schedule: Schedule, stop: threading.Event) -> None:
    """Returns once `stop` is set and the job under way has ended."""

    def unless_stopped() -> None:
        if not stop.is_set():
            job()

    # Running the job in the scheduler's own thread is what keeps two runs from overlapping.
    scheduler = BackgroundScheduler(timezone=schedule.timezone, executors={"default": DebugExecutor()})
    scheduler.add_job(
        unless_stopped,
        trigger(schedule),
        next_run_time=datetime.now(UTC),
        coalesce=True,
        misfire_grace_time=None,
    )
    scheduler.start()
    try:
        while not stop.wait(1):
            # Timers stand still while a laptop sleeps, so the scheduler has to look at the clock again.
            scheduler.wakeup()
    finally:
        stop.set()
        scheduler.shutdown()
