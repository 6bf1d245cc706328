"""Reading a moment as people and spreadsheets write it, without guessing."""

import re
import warnings
from datetime import datetime, tzinfo

from dateutil import parser

_AS_ISO = "Write it as 2026-10-31 23:59."


def parse_moment(text: str, zone: tzinfo) -> datetime:
    """A day with no time means the end of that day. It raises ValueError, with advice."""
    if re.fullmatch(r"[\d.,]+", text) and not re.fullmatch(r"\d\d?\.\d\d?\.\d+|20\d{6}", text):
        raise ValueError(f"{text!r} is a number, not a date. {_AS_ISO}")
    is_year_first = bool(re.match(r"\d{4}", text))
    day_first = (
        [False] if is_year_first else [True] if re.match(r"\d+\.\d+\.", text) else [False, True]
    )
    try:
        with warnings.catch_warnings(action="error"):  # such as a time zone that it does not know
            readings = {
                parser.parse(text, dayfirst=order, default=default)
                for order in day_first
                for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
            }
    except (ValueError, OverflowError, Warning):
        raise ValueError(f"{text!r} cannot be read as a date. {_AS_ISO}") from None
    if len({each.year for each in readings}) > 1:
        raise ValueError(f"{text!r} has no year. {_AS_ISO}")
    if len(readings) > 1:
        first, *_, last = (f"{each.day} {each:%B}" for each in sorted(readings))
        raise ValueError(f"{text!r} is ambiguous: {first}, or {last}? {_AS_ISO}")
    (moment,) = readings
    if not re.search(r"(?i)\d:\d|\d\s*[ap]\.?m", text):
        moment = moment.replace(hour=23, minute=59, second=59)
    return moment if moment.tzinfo else moment.replace(tzinfo=zone)
