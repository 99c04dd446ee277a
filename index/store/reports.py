"""The stored reports."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields, replace
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from more_itertools import chunked

from index.report import FIXED, Addition, Report
from index.store.database import AMONG, Database

_COLUMNS = [field.name for field in fields(Report)]
_SELECT = f"SELECT {', '.join(_COLUMNS)} FROM reports"
_WRITTEN = ["filed", "unread", *_COLUMNS]
_UPSERT = f"INSERT OR REPLACE INTO reports ({', '.join(_WRITTEN)}) VALUES ({', '.join('?' * len(_WRITTEN))})"
_WITHDRAW = "INSERT OR REPLACE INTO withdrawn (id)"
_TIMES = ("created", "resolved", "updated")
_LISTS = ("links", "labels", "additions")
_ATTACHMENTS, _ADDITIONS = 1, 2  # values of `unread`
_BY_REPORT = (("reports", "id"), ("entries", "report"), ("added", "report"), ("unlisted", "id"))
OPEN = "resolution = '' AND duplicate_of IS NULL"
_LAST = 2**63 - 1


class Outcomes(NamedTuple):
    """How some reports turned out, and when the first and the last were filed."""

    reports: int = 0
    resolved: float = 0
    duplicates: float = 0
    fixed: float = 0
    first: int = 0
    last: int = 0


class Reports:
    def __init__(self, db: Database) -> None:
        self._db = db

    def get(self, id: str) -> Report | None:
        return self.get_many([id]).get(id)

    def get_many(self, ids: Iterable[str]) -> dict[str, Report]:
        return {report.id: report for report in self._select(f"id {AMONG}", list(ids))}

    def with_serials(self, serials: Iterable[int]) -> list[Report]:
        return self._select(f"serial > 0 AND serial {AMONG}", list(serials))

    def in_filing_order(self, since: int = 0, only_open: bool = False) -> Iterator[Report]:
        """Reads in pages, so that the caller may write meanwhile. `since` is a `Report.filed`."""
        after, among = (since, ""), OPEN if only_open else "TRUE"
        while page := self._select(f"{among} AND (filed, id) > (?, ?) ORDER BY filed, id LIMIT 500", *after):
            yield from page
            after = page[-1].filed, page[-1].id

    def newest(self, count: int, before: int = _LAST, skip: int = 0) -> list[Report]:
        """The newest first."""
        return self._select("filed < ? ORDER BY filed DESC, id DESC LIMIT ? OFFSET ?", before, count, skip)

    def titles_with(self, letters: str, projects: Iterable[str] | None, before: int) -> list[str]:
        """Those among the newest titles that hold the letters."""
        newest = "SELECT title, project FROM reports WHERE filed < ?2 ORDER BY filed DESC LIMIT 3000"
        among = "(?3 IS NULL OR project IN (SELECT value FROM json_each(?3)))"
        query = f"SELECT title FROM ({newest}) WHERE instr(lower(title), ?1) AND {among} LIMIT 50"
        return self._db.column(query, letters.lower(), before, None if projects is None else list(projects))

    def count(self, since: int = 0) -> int:
        return self._db.value("SELECT count(*) FROM reports WHERE filed >= ?", since)

    def unconfirmed(self) -> list[str]:
        return self._db.column("SELECT id FROM reports WHERE NOT confirmed")

    def count_unconfirmed(self) -> int:
        return self._db.value("SELECT count(*) FROM reports WHERE NOT confirmed")

    def newest_unconfirmed(self, projects: Iterable[str], before: int, count: int) -> list[Report]:
        condition = f"filed < ? AND +confirmed = 0 AND +project {AMONG} ORDER BY filed DESC LIMIT ?"
        return self._select(condition, before, list(projects), count)

    def last_confirmed(self, up_to: int) -> Report | None:
        return next(iter(self._select("filed <= ? AND +confirmed ORDER BY filed DESC LIMIT 1", up_to)), None)

    def resolutions(self, ids: Iterable[str]) -> dict[str, str]:
        return dict(self._db.rows(f"SELECT id, resolution FROM reports WHERE id {AMONG}", list(ids)))

    def projects_of(self, ids: Iterable[str]) -> list[str]:
        return self._db.column(f"SELECT project FROM reports WHERE id {AMONG}", list(ids))

    def outside(self, projects: Iterable[str]) -> list[str]:
        """The ids of those in any other project."""
        return self._db.column(
            f"SELECT id FROM reports WHERE project != '' AND project NOT {AMONG}", list(projects)
        )

    def window(self, projects: Iterable[str], since: int, count: int) -> list[tuple[str, int]]:
        """The id and `filed` of the first confirmed reports of these projects, from `since` on."""
        query = f"SELECT id, filed FROM reports WHERE filed >= ? AND confirmed AND +project {AMONG}"
        return self._db.rows(f"{query} ORDER BY filed LIMIT ?", since, list(projects), count)

    def states(self, ids: Iterable[str]) -> dict[str, tuple[datetime | None, bool]]:
        """When each confirmed one was last changed, and whether it is restricted."""
        rows = self._db.rows(
            f"SELECT id, updated, restricted FROM reports WHERE confirmed AND id {AMONG}", list(ids)
        )
        return {id: (from_seconds(updated), bool(restricted)) for id, updated, restricted in rows}

    def estimated(self, most: int) -> list[Report]:
        """Confirmed reports whose time of resolution is an estimate: duplicates first, then the newest."""
        return self._select(
            "estimated AND +confirmed ORDER BY duplicate_of IS NOT NULL DESC, filed DESC LIMIT ?", most
        )

    def lacking_attachments(self, since: int, changed: datetime, most: int) -> list[Report]:
        """The newest of those filed from `since` on that are open, or were changed after that time."""
        condition = f"unread AND unread = {_ATTACHMENTS} AND filed >= ? AND (resolution = '' OR updated > ?)"
        return self._select(
            f"{condition} AND +confirmed ORDER BY filed DESC LIMIT ?", since, changed.timestamp(), most
        )

    def lacking_additions(self, most: int) -> list[str]:
        """The newest of those that are to be read again for their comments and fields."""
        query = f"SELECT id FROM reports WHERE unread AND unread = {_ADDITIONS} AND +confirmed"
        return self._db.column(f"{query} ORDER BY filed DESC LIMIT ?", most)

    def note_read(self, ids: Iterable[str]) -> None:
        lacking = "EXISTS (SELECT 1 FROM json_each(additions) WHERE json_extract(value, '$[1]') IS NULL)"
        self._db.run(f"UPDATE reports SET unread = {lacking} WHERE id {AMONG}", list(ids))

    def read_again(self) -> None:
        self._db.run(f"UPDATE reports SET unread = {_ADDITIONS} WHERE NOT restricted")

    def is_empty(self) -> bool:
        return not self._db.rows("SELECT 1 FROM reports LIMIT 1")

    def is_current(self, id: str, updated: datetime) -> bool:
        """Whether the tracker itself has sent the report as it was at that time."""
        stored = self._db.value("SELECT updated FROM reports WHERE id = ? AND confirmed", id)
        return from_seconds(stored) == updated

    def projects(self) -> list[str]:
        return self._db.column("SELECT DISTINCT project FROM reports WHERE NOT restricted ORDER BY 1")

    def outcomes(self, field: Literal["project", "reporter"], report: Report, most: int) -> Outcomes:
        """Of the last reports that share the field with this one, as known when it was filed."""
        query = f"""
            SELECT count(*), total(known), total(known AND linked), total(known AND fixed),
                   min(filed), max(filed)
            FROM (SELECT filed, resolved < ? AS known, duplicate_of IS NOT NULL AS linked,
                         resolution COLLATE NOCASE IN {FIXED} AS fixed
                  FROM reports WHERE NOT restricted AND {field} = ? AND filed < ?
                  ORDER BY filed DESC LIMIT {most})"""
        return Outcomes(
            *self._db.rows(query, report.created.timestamp(), getattr(report, field), report.filed)[0]
        )

    def put(self, reports: Iterable[Report]) -> None:
        """Callers go through `Index.add`, which keeps the entries in step."""
        with self._db.transaction():
            for report in reports:
                query = "SELECT id FROM reports WHERE serial > 0 AND serial = ? AND id != ?"
                for old in self._db.column(query, report.serial, report.id):
                    self.follow_move(old, report.id)
                if report.restricted:
                    self._db.run(f"{_WITHDRAW} VALUES (?)", report.id)
                else:  # if it has lost its description, or an addition
                    lost = "(description != '' AND ?) OR json_array_length(additions) > ?"
                    query = f"{_WITHDRAW} SELECT id FROM reports WHERE id = ? AND ({lost})"
                    self._db.run(query, report.id, not report.description, len(report.additions))
                self._db.run(_UPSERT, *_to_row(as_stored(report)))

    def delete(self, ids: Iterable[str]) -> None:
        if listed := list(ids):
            with self._db.transaction():
                self._db.run(f"{_WITHDRAW} SELECT value FROM json_each(?)", listed)
                self.leave_out(listed)

    def leave_out(self, ids: Iterable[str]) -> None:
        """Deletes reports that are no secret, and so may come back from any search."""
        listed = list(ids)
        with self._db.transaction():
            for table, column in _BY_REPORT:
                self._db.run(f"DELETE FROM {table} WHERE {column} {AMONG}", listed)

    def drop_closed(self, before: int) -> int:
        """Leaves out the closed reports that were filed earlier, and returns their number."""
        ids = self._db.column("SELECT id FROM reports WHERE filed < ? AND resolution != ''", before)
        for batch in chunked(ids, 2000):  # so that no other writer waits long
            self.leave_out(batch)
        return len(ids)

    def follow_move(self, old: str, new: str) -> None:
        """Drops a report's copy under its old id, and points all that named it at the new one."""
        with self._db.transaction():
            for table, column in ("reports", "duplicate_of"), ("own_links", "id"), ("own_links", "other"):
                self._db.run(f"UPDATE OR IGNORE {table} SET {column} = ? WHERE {column} = ?", new, old)
            self._db.run(
                "UPDATE decisions SET suggestions = replace(suggestions, ?1, ?2), "
                "offers = replace(offers, ?1, ?2) WHERE offers != '[]' AND instr(offers, ?1)",
                *map(json.dumps, (old, new)),
            )
            self.delete([old])

    def settle_resolved(self, reports: Iterable[Report], times: Mapping[str, datetime]) -> None:
        """Replaces the estimates of those that are still resolved so. One that gets no time stands."""
        seconds = {id: time.timestamp() for id, time in times.items()}
        self._db.run_each(
            "UPDATE reports SET estimated = 0, resolved = coalesce(?, resolved) "
            "WHERE id = ? AND resolution = ?",
            ((seconds.get(each.id), each.id, each.resolution) for each in reports),
        )

    def confirm(self, ids: Iterable[str]) -> None:
        """Takes a file's copies for the tracker's. Open ones are yet to be read for what no file holds."""
        values = f"confirmed = 1, unread = iif(resolution = '', {_ADDITIONS}, 0)"
        self._db.run(f"UPDATE reports SET {values} WHERE id {AMONG} AND +confirmed = 0", list(ids))

    def unconfirm(self) -> None:
        """Makes every report as doubtful as one from a file."""
        self._db.run("UPDATE reports SET confirmed = 0 WHERE confirmed")

    def _select(self, condition: str, *values: object) -> list[Report]:
        return list(map(_from_row, self._db.rows(f"{_SELECT} WHERE {condition}", *values)))


def as_stored(report: Report) -> Report:
    """A restricted report is kept without its text."""
    return replace(report, title="", description="", additions=()) if report.restricted else report


def from_seconds(seconds: float | None) -> datetime | None:
    return None if seconds is None else datetime.fromtimestamp(seconds, UTC)


def _to_row(report: Report) -> tuple:
    values = {name: getattr(report, name) for name in _COLUMNS}
    values |= {name: values[name] and values[name].timestamp() for name in _TIMES}
    unread = _ATTACHMENTS * any(each.text is None for each in report.additions)
    return report.filed, unread, *(values | {name: list(values[name]) for name in _LISTS}).values()


def _from_row(row: tuple) -> Report:
    values = dict(zip(_COLUMNS, row, strict=True))
    values |= {name: from_seconds(values[name]) for name in _TIMES}
    values |= {name: bool(values[name]) for name in ("restricted", "estimated", "confirmed")}
    values |= {name: () if values[name] == "[]" else tuple(json.loads(values[name])) for name in _LISTS}
    values["additions"] = tuple(map(Addition._make, values["additions"]))
    return Report(**values)
