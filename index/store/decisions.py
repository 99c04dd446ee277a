"""The ledger's rows. What their states and reasons mean is the bot's business."""

from collections.abc import Iterable, Sequence
from typing import Any

from index.report import Report
from index.store.database import AMONG, Database
from index.store.reports import OPEN

_ADD = "INSERT OR IGNORE INTO decisions (filed, report, project, created)"


class Decisions:
    def __init__(self, db: Database) -> None:
        self._db = db

    def newest_first(self, columns: Sequence[str], most: int = -1, **among: Sequence[object]) -> list[tuple]:
        """The rows in which each column named in `among` has one of those values."""
        conditions = " AND ".join(["NOT aside", *(f"{column} {AMONG}" for column in among)])
        query = f"SELECT {', '.join(columns)} FROM decisions WHERE {conditions} ORDER BY filed DESC LIMIT ?"
        return self._db.rows(query, *map(list, among.values()), most)

    def with_offers(self, columns: Sequence[str], lowest: float) -> list[tuple]:
        """The rows of open, unrestricted reports whose best offer has at least that score."""
        query = f"""
            SELECT {", ".join(f"d.{column}" for column in columns)}
            FROM decisions d CROSS JOIN reports r ON r.id = report AND r.filed = d.filed
            WHERE json_extract(offers, '$[0][1]') >= ? AND NOT aside
            AND {OPEN} AND NOT restricted"""
        return self._db.rows(query, lowest)

    def in_states_or_paired(self, columns: Sequence[str], states: Sequence[str]) -> list[tuple]:
        """The rows in those states, and those of reports at either end of a duplicate link. Newest first."""
        query = f"""
            SELECT {", ".join(columns)} FROM decisions WHERE NOT aside AND (
                state {AMONG} OR EXISTS (SELECT 1 FROM reports WHERE duplicate_of = report)
                OR EXISTS (SELECT 1 FROM reports WHERE id = report AND duplicate_of IS NOT NULL)
            ) ORDER BY filed DESC"""
        return self._db.rows(query, list(states))

    def partial(self, columns: Sequence[str]) -> list[tuple]:
        """The rows that rest on part of the history, in filing order."""
        query = f"SELECT {', '.join(columns)} FROM decisions INDEXED BY decisions_partial"
        return self._db.rows(f"{query} WHERE partial IS NOT NULL AND NOT aside ORDER BY filed")

    def titled(self, words: Sequence[str], most: int) -> list[str]:
        """The newest reports that have a row, and all the words in their title."""
        holds = " AND ".join(["instr(lower(title), lower(?))"] * len(words))
        query = f"SELECT id FROM decisions d JOIN reports ON id = report WHERE {holds}"
        return self._db.column(f"{query} ORDER BY d.filed DESC LIMIT ?", *words, most)

    def digested(self, address: str, filed: Iterable[int]) -> set[int]:
        """Those that the address has been told of."""
        query = f"SELECT filed FROM digested WHERE address = ? AND filed {AMONG}"
        return set(self._db.column(query, address, list(filed)))

    def note_digested(self, address: str, filed: Iterable[int]) -> None:
        self._db.run("INSERT OR IGNORE INTO digested SELECT ?, value FROM json_each(?)", address, list(filed))

    def counts(self) -> list[tuple[str, str | None, int]]:
        return self._db.rows(
            "SELECT state, reason, count(*) FROM decisions WHERE NOT aside GROUP BY state, reason"
        )

    def daily_counts(self, but_state: str, but_reasons: Sequence[str]) -> list[tuple[str, int, int]]:
        """Each project, the second at which a day of filing starts in UTC, and the number of rows."""
        query = f"""
            SELECT project, CAST(created AS INTEGER) / 86400 * 86400, count(*) FROM decisions
            WHERE NOT aside AND state != ? AND coalesce(reason, '') NOT {AMONG} GROUP BY 1, 2"""
        return self._db.rows(query, but_state, list(but_reasons))

    def sent_since(self, time: float) -> int:
        return self._db.value("SELECT count(*) FROM decisions WHERE sent > ?", time)

    def of_dry_run(self) -> list[tuple[int, str, str]]:
        """Each one's `filed`, report and project."""
        return self._db.rows("SELECT filed, report, project FROM decisions WHERE dry_run AND NOT aside")

    def set_aside(self) -> None:
        """Hides every row, until `update` clears its `aside`."""
        self._db.run("UPDATE decisions SET aside = 1")

    def add(self, reports: Iterable[Report]) -> None:
        """Gives a row to each that has none."""
        rows = ((each.filed, each.id, each.project, each.created.timestamp()) for each in reports)
        self._db.run_each(f"{_ADD} VALUES (?, ?, ?, ?)", rows)

    def add_stored(self, first: int, last: int) -> None:
        """The same for the confirmed reports that were filed in that range."""
        stored = "SELECT filed, id, project, created FROM reports WHERE confirmed AND filed BETWEEN ? AND ?"
        self._db.run(f"{_ADD} {stored}", first, last)

    def update(self, filed: Iterable[int], **values: Any) -> None:
        columns = ", ".join(f"{column} = ?" for column in values)
        self._db.run(f"UPDATE decisions SET {columns} WHERE filed {AMONG}", *values.values(), list(filed))
