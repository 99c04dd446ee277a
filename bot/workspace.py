"""One tracker's store, index and ranker, opened as the settings say."""

import stat
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from datetime import UTC, datetime, time
from pathlib import Path
from typing import TYPE_CHECKING

from bot.decide import Verdict, decide
from bot.settings.methods import Summaries
from bot.settings.root import Settings
from index.errors import BadInput, Failure
from index.finetune.adoption import model_in_use
from index.ranking import Ranker, Scope, Suggestion
from index.report import Report
from index.store.store import Store

if TYPE_CHECKING:
    from index.index import Index
    from index.methods.corpus import Corpus

FILES = "_files"  # the folder used when the settings have no tracker; no tracker can have this name


class Workspace:
    """The model and the index load on first use, so work that needs neither starts at once."""

    def __init__(self, settings: Settings, name: str | None = None, cache: Path | None = None) -> None:
        """`name` is the value of `--tracker`, and `cache` a file of embeddings to draw on."""
        self.name = settings.choose(name)
        self.label = label_of(self.name)
        self.store = Store(private_folder(settings.data_dir) / (self.name or FILES))
        self.unseen_from = 0.0  # for a replay: the encoder was trained on the reports before this time
        self._cache = cache
        self._opening = threading.Lock()
        self._opened: tuple[str | None, Index] | None = None
        self._corpus: Corpus | None = None
        self._composed: tuple[tuple, Ranker] | None = None
        self.configure(settings)

    def __reduce__(self) -> tuple:
        return (
            Workspace,
            (self.settings, self.name, self._cache),
            {"rules": self.rules, "_opened": self._opened},
        )

    def configure(self, settings: Settings) -> None:
        self.settings = settings
        self.tracker_settings = settings.trackers.get(self.name or "")
        self.rules = settings.rules(self.name)

    def override_matching(self, **changes: object) -> None:
        """Changes the matching until the next `configure`, to try something out."""
        self.rules = replace(self.rules, matching=self.rules.matching.model_copy(update=changes))

    @property
    def index(self) -> Index:
        model = model_in_use(self.store, self.rules.matching.model)
        with self._opening:
            if self._opened is None or self._opened[0] != model:
                from index.embedding.encoder import DEFAULT_MODEL, load_encoder
                from index.index import Index

                self._opened = model, Index(self.store, load_encoder(model or DEFAULT_MODEL), self._cache)
            return self._opened[1]

    def reclaim_index(self) -> None:
        """Opens the index anew if another process has changed the model under it. Only the bot does this."""
        with self._opening:
            if self._opened and self._opened[1].superseded:
                self._opened = None

    @property
    def ranker(self) -> Ranker:
        """The chosen method. It is kept until its settings change, and its corpus until the index does."""
        matching, index = self.rules.matching, self.index
        if matching.method == "dupbot":
            return index
        section = matching.parameters
        with self._opening:
            if self._composed is None or self._composed[0] != (matching.method, section, index):
                from index.methods.compose import compose
                from index.methods.corpus import Corpus

                if self._corpus is None or self._corpus.index is not index:
                    self._corpus = Corpus(index)
                given = section.arguments(self._cache) if isinstance(section, Summaries) else dict(section)
                self._composed = (
                    (matching.method, section, index),
                    compose(matching.method, self._corpus, **given),
                )
            return self._composed[1]

    def spread[Item, Result](
        self, work: Callable[[tuple[Item, ...]], list[Result]], count: int
    ) -> AbstractContextManager[Callable[[Iterable[Item]], Iterator[Result]]]:
        """Spreads ranking over the cores. The other methods keep to one, as each holds a whole corpus."""
        from index.workers import spread

        if count:
            self.index.catch_up()
        return spread(work, count if self.ranker is self.index else 0)

    def stored_report(self, typed: str) -> Report | None:
        """By an id as people type it, such as #12 or hdfs-12."""
        id = typed.strip().removeprefix("#")
        return self.store.reports.get(id) or self.store.reports.get(id.upper())

    def require_report(self, typed: str) -> Report:
        if report := self.stored_report(typed):
            return report
        raise BadInput(
            f"the bot has not seen a report {typed}: it may be too new, hidden, or in another project"
        )

    def projects_of(self, report: Report) -> frozenset[str] | None:
        """Where its suggestions may come from. None is everywhere."""
        return self.tracker_settings.sources_for(report.project) if self.tracker_settings else None

    def closed_since(self, now: datetime) -> datetime | None:
        """Closed reports that were filed earlier are left out. It moves once a day, at midnight UTC."""
        if not self.tracker_settings or (age := self.tracker_settings.keep_closed) is None:
            return None
        start = max(now - max(age, self.rules.comments.max_age), datetime.fromtimestamp(0, UTC))
        return datetime.combine(start.astimezone(UTC), time(), UTC)

    def scope(self, report: Report) -> Scope:
        candidates = self.rules.matching.of_project(report.project).effective_candidates
        return Scope(self.projects_of(report), candidates=candidates)

    def rank(self, report: Report, scope: Scope | None = None) -> Sequence[Suggestion]:
        """Without the groups that people have dismissed for it. A replay cannot know, and asks `ranker`."""
        dismissed = self.store.dismissals.of([report.filed])[report.filed]
        return [
            each
            for each in self.ranker.rank(report, scope or self.scope(report))
            if not each.group & dismissed
        ]

    def decide(self, report: Report, ranking: Sequence[Suggestion]) -> Verdict:
        return decide(report, ranking, self.rules, self.index.too_thin(report))

    def way_to_master(self, start: Report, report: Report) -> list[Report]:
        """From a suggestion for `report` to its master as of today. A ranking knows only earlier links."""
        return self.scope(report).way_to_master(start, self.store.reports.get, report.filed)

    def is_joined_by_earlier(self, report: Report, group: frozenset[str]) -> bool:
        """Whether an earlier report is in its group: triagers often close the older of two."""
        return len(group) > 1 and self.store.duplicates.filings(group)[0][1] < report.filed

    def refit(self) -> str:
        """Rebuilds the search files and fits the method. Returns a sentence for the log."""
        self.index.rebuild()
        return self.ranker.fit(self.projects_of)


def label_of(name: str | None) -> str:
    return name or "imported files"


def private_folder(folder: Path) -> Path:
    """Makes the folder if need be, and closes it to everyone but its owner."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise Failure(f"cannot make the folder {folder} ({error.strerror}): check data_dir") from None
    mode = folder.stat().st_mode
    if mode & 0o077 and not mode & stat.S_ISVTX:  # a sticky folder, such as /tmp, is everyone's
        # A mounted volume may be someone else's. The folders inside it are private all the same.
        with suppress(PermissionError):
            folder.chmod(0o700)
    return folder
