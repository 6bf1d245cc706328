"""course.toml: the points, the deadlines and the price of lateness."""

import math
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, datetime, tzinfo
from pathlib import Path
from typing import Any

from dateutil import tz

from coursekit import catalog
from coursekit.errors import CourseError
from coursekit.grading.dates import parse_moment
from coursekit.grading.tables import read_text
from coursekit.model import Chapter

_KINDS: dict[str, Any] = {"seed": int, "timezone": str, "optional": list}
_KINDS |= dict.fromkeys(["points", "deadlines", "late", "columns", "moodle"], dict)
_LATE = {"percent_per_day": 0.0, "grace_minutes": 0.0, "max_days": math.inf}
_MOODLE = {"grade": "Grade", "submitted": "Last modified (submission)"}


@dataclass
class Rules:
    seed: int | None = None
    zone: tzinfo = field(default_factory=tz.tzlocal)
    points: dict[str, float] = field(default_factory=dict)  # by exercise or question
    optional: set[str] = field(default_factory=set)
    deadlines: dict[str, datetime] = field(default_factory=dict)  # by chapter
    late: dict[str, float] = field(default_factory=_LATE.copy)
    columns: dict[str, str] = field(default_factory=dict)  # by chapter, its title on the platform
    moodle: dict[str, str] = field(default_factory=_MOODLE.copy)  # the worksheet's own headers

    def worth(self, id: str) -> float:
        exercise = catalog.exercises().get(id)
        return 0 if id in self.optional else self.points.get(id, exercise.points if exercise else 0)

    def possible(self, chapter: Chapter) -> float:
        return sum(map(self.worth, chapter.item_ids))

    def share_lost(self, days: int) -> float:
        return (
            1 if days > self.late["max_days"] else min(1, days * self.late["percent_per_day"] / 100)
        )


def read_rules(path: Path) -> Rules:
    if not path.exists():
        return Rules()
    try:
        return _rules(tomllib.loads(read_text(path)[0]))
    except (ValueError, CourseError) as error:
        raise CourseError(f"{path}: {error}") from None


def require_item(id: object) -> str:
    """The id of an exercise or of a written question."""
    known = [each for chapter in catalog.chapters() for each in chapter.item_ids]
    number, _, name = str(id).strip().casefold().partition(".")
    if (wanted := f"{number.zfill(2)}.{name}") not in known:
        near = [each for each in known if each.startswith(f"{number.zfill(2)}.")] or known[:3]
        raise CourseError(f"there is no exercise or question {id!r}; there are {', '.join(near)}")
    return wanted


def _rules(data: dict[str, Any]) -> Rules:
    _require_known(data, _KINDS, "")
    for name, value in data.items():
        if type(value) is not _KINDS[name]:
            words = {int: "a whole number", str: "text", list: "a list", dict: f"a table, [{name}]"}
            raise ValueError(f"{name} must be {words[_KINDS[name]]}")
    rules = Rules(data.get("seed"))
    if "timezone" in data:
        if (zone := tz.gettz(data["timezone"] or "?")) is None:
            raise ValueError(f"there is no time zone {data['timezone']!r}; one is 'Europe/Paris'")
        rules.zone = zone
    rules.optional = set(map(require_item, data.get("optional", [])))
    rules.points = {require_item(id): _amount(id, n) for id, n in _flat(data.get("points", {}))}
    for number, value in data.get("deadlines", {}).items():
        text = value.isoformat() if isinstance(value, date) else str(value)
        rules.deadlines[catalog.chapter(number).number] = parse_moment(text, rules.zone)
    _require_known(data.get("late", {}), _LATE, " under [late]")
    rules.late |= {name: _amount(name, value) for name, value in data.get("late", {}).items()}
    rules.columns = {catalog.chapter(n).number: str(t) for n, t in data.get("columns", {}).items()}
    _require_known(data.get("moodle", {}), _MOODLE, " under [moodle]")
    rules.moodle |= {name: str(value) for name, value in data.get("moodle", {}).items()}
    return rules


def _require_known(table: dict[str, Any], known: dict[str, Any], place: str) -> None:
    for name in table.keys() - known.keys():
        raise ValueError(f"there is no setting {name!r}{place}; there are {', '.join(known)}")


def _flat(table: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Without quotes, TOML reads 04.reshape as reshape within 04."""
    for name, value in table.items():
        inner = value.items() if isinstance(value, dict) else [("", value)]
        yield from ((f"{name}.{part}".rstrip("."), amount) for part, amount in inner)


def _amount(name: str, value: Any) -> float:
    if type(value) not in (int, float) or not 0 <= value < math.inf:
        raise ValueError(f"{name} must be a number of 0 or more, not {value!r}")
    return float(value)
