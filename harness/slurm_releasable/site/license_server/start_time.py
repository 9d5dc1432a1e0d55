"""When a checkout began, from the server's words: local time, often with no year or seconds."""

import re
from datetime import datetime

from slurm_releasable.site.license_server.model import Report

# The earliest and the latest epoch second that the words can mean.
Bounds = tuple[int, int]

_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_TIME = r",? (?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d))?(?: (?P<half>[ap])m)?"
_DATES = (
    r"(?:(?P<weekday>[a-z]{3}) )?(?P<month>\d\d?)/(?P<day>\d\d?)(?:/(?P<year>\d{4}|\d\d))?",
    r"(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)",
    r"(?P<month>[a-z]{3}) (?P<day>\d\d?), (?P<year>\d{4})",
)
_DAY = 86400
_ZONE_STEP = 900
_CLOCK_SLACK = 120
# A date falls on the same weekday again within this many years.
_YEARS_BACK = 12


def start_times(report: Report, now: float) -> dict[str, Bounds]:
    """By the words of each start in a fresh report. Empty if its clock cannot be trusted."""
    clock = _bounds(report.clock, now) if report.clock else None
    # A wrapper may run the utility in another time zone, which the report's own clock gives away.
    shift = round((now - clock[0]) / _ZONE_STEP) * _ZONE_STEP if clock else 0
    if clock and clock[0] <= now <= clock[1] + _CLOCK_SLACK:
        shift = 0
    if abs(shift) > _DAY:
        return {}
    starts = {holder.start for pool in report.pools for holder in pool.holders if holder.start}
    found = {words: bounds for words in starts if (bounds := _bounds(words, now - shift))}
    if any(earliest + shift > now + _CLOCK_SLACK for earliest, _ in found.values()):
        return {}
    return {
        words: (low + shift, high + shift) for words, (low, high) in found.items() if low > _DAY
    }


def _bounds(words: str, now: float) -> Bounds | None:
    matches = (re.fullmatch(date + _TIME, words.lower()) for date in _DATES)
    fields = next((match.groupdict() for match in matches if match), None)
    if fields is None:
        return None
    # Next year comes first: on New Year's Eve a fast clock is already there.
    this_year = datetime.fromtimestamp(now).year
    years = range(this_year + 1, this_year - _YEARS_BACK, -1)
    for year in [_full_year(fields["year"])] if fields["year"] else years:
        try:
            moment = _moment(fields, year)
            # The hour that repeats when summer time ends has two meanings.
            meanings = [int(moment.replace(fold=fold).timestamp()) for fold in (0, 1)]
        except (ValueError, OverflowError):
            continue
        weekday_fits = fields.get("weekday") in (None, _WEEKDAYS[moment.weekday()])
        if fields["year"] or (weekday_fits and min(meanings) <= now + _DAY):
            return min(meanings), max(meanings) + (1 if fields["second"] else 60)
    return None


def _full_year(digits: str) -> int:
    return int(digits) + (2000 if len(digits) == 2 else 0)


def _moment(fields: dict[str, str], year: int) -> datetime:
    month, hour = fields["month"], int(fields["hour"])
    if fields["half"]:
        hour = hour % 12 + (12 if fields["half"] == "p" else 0)
    return datetime(
        year,
        int(month) if month.isdecimal() else _MONTHS.index(month) + 1,
        int(fields["day"]),
        hour,
        int(fields["minute"]),
        int(fields["second"] or 0),
    )
