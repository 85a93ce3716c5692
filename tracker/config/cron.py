"""A crontab line as an APScheduler trigger, with crontab's meaning.

APScheduler's own reader counts weekdays from Monday, and wants both the day of the month and the
weekday to match. Crontab counts from Sunday, and takes either.
"""

import re
from datetime import UTC, datetime
from typing import Any

from apscheduler.triggers.combining import OrTrigger
from apscheduler.triggers.cron import CronTrigger

_DAYS = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"]
_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@annually": "0 0 1 1 *",
    "@yearly": "0 0 1 1 *",
}


def cron_trigger(line: str, timezone: str) -> Any:
    fields = _NICKNAMES.get(line.strip(), line).lower().split()
    if len(fields) != 5:
        raise ValueError(f"'{line}' needs five fields: minute, hour, day, month, weekday. Try '0 9 * * 1'")
    minute, hour, day, month, weekday = fields
    common = {"minute": _steps(minute, 0, 59), "hour": _steps(hour, 0, 23), "month": _steps(month, 1, 12)}
    common["timezone"] = timezone
    try:
        days, weekdays = _steps(day, 1, 31), _weekdays(weekday)
        if not day.startswith("*") and not weekday.startswith("*"):
            return OrTrigger([CronTrigger(day=days, **common), CronTrigger(day_of_week=weekdays, **common)])
        # Any date that exists falls on each weekday within these years.
        within = CronTrigger(day=days, day_of_week=weekdays, year="2000-2028", **common)
        if within.get_next_fire_time(None, datetime(2000, 1, 1, tzinfo=UTC)) is None:
            raise ValueError("that date never comes")
        return CronTrigger(day=days, day_of_week=weekdays, **common)
    except ValueError as error:
        raise ValueError(f"'{line}' is not a cron line: {error}") from error


def _steps(field: str, lowest: int, highest: int) -> str:
    """The field with each step spelt out as a list, since crontab takes one longer than its range."""

    def listed(part: re.Match[str]) -> str:
        first, last = int(part[1] or lowest), int(part[2] or highest)
        return ",".join(map(str, range(first, last + 1, int(part[3])))) or part[0]

    return re.sub(r"(?:\*|(\d{1,2})(?:-(\d{1,2}))?)/([1-9]\d*)", listed, field)


def _weekdays(field: str) -> str:
    numbered = re.sub("|".join(_DAYS), lambda name: str(_DAYS.index(name[0])), field).replace("*", "0-6")
    days: set[str] = set()
    for part in numbered.split(","):
        found = re.fullmatch(r"([0-7])(?:-([0-7]))?(?:/([1-7]))?", part)
        if not found:
            raise ValueError("a weekday is 0 to 7, or sun to sat")
        first = int(found[1])
        last = first
        if found[2] or found[3]:
            last = int(found[2] or 6)
        if last < first:
            last += 7
        for number in range(first, last + 1, int(found[3] or 1)):
            days.add(_DAYS[number % 7])
    return ",".join(sorted(days))
