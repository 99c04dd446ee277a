"""One tracker's store, with a part for each table."""

from pathlib import Path

from index.store.added import Added
from index.store.database import FILE_NAME, Database
from index.store.decisions import Decisions
from index.store.dismissals import Dismissals
from index.store.duplicates import Duplicates
from index.store.entries import Entries
from index.store.reports import Reports
from index.store.sync import LeftOut, OwnLinks, Unlisted, Withdrawn
from index.store.vectors import Summaries


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not (file := folder / FILE_NAME).exists():
            file.touch(mode=0o600)
        self._db = db = Database(file)
        db.upgrade()
        self.transaction, self.skip_flushing, self.scrub = db.transaction, db.skip_flushing, db.scrub
        self.reports, self.duplicates, self.entries = Reports(db), Duplicates(db), Entries(db)
        self.added, self.left_out = Added(db), LeftOut(db)
        self.decisions, self.dismissals, self.summaries = Decisions(db), Dismissals(db), Summaries(db)
        self.withdrawn, self.unlisted, self.own_links = Withdrawn(db), Unlisted(db), OwnLinks(db)

    def __reduce__(self) -> tuple:
        return Store, (self.folder,)

    def note(self, key: str) -> str | None:
        return self._db.value("SELECT value FROM notes WHERE key = ?", key)

    def set_note(self, key: str, value: str | None) -> None:
        if value is None:
            self._db.run("DELETE FROM notes WHERE key = ?", key)
        else:
            self._db.run("INSERT OR REPLACE INTO notes VALUES (?, ?)", key, value)

    def copy_for_replay(self, folder: Path, notes: list[str]) -> None:
        """Copies the store with only these notes."""
        copy = Store(folder)._db
        self._db.copy_to(copy)
        copy.run("DELETE FROM notes WHERE key NOT IN (SELECT value FROM json_each(?))", notes)
