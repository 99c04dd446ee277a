"""One tracker's reports, searchable. Threads share an `Index`, and processes share its store."""

import logging
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from filelock import FileLock
from more_itertools import chunked
from threadpoolctl import threadpool_limits

from index.embedding.cache import CachedEncoder
from index.embedding.encoder import Encoder
from index.embedding.vectors import unpack
from index.errors import Failure
from index.evidence import Evidence, gather_evidence
from index.indexing import Admit, Make, make_entries, vectors_of, write_entries
from index.learning.examples import Sample, examples_of
from index.learning.refit import FEWEST_DUPLICATES, MOST_DUPLICATES, StoredNetwork, TrialNetwork, refit
from index.ranking import ProjectsOf, Scope, Suggestion, require_numbers
from index.report import Report
from index.search import snapshot
from index.search.candidates import Group, as_suggestions, load_candidates
from index.search.search import Search
from index.store.entries import ENTRY_FORMAT
from index.store.store import Store
from index.text.cleaning import Text, prepare
from index.text.query import Query, form_share, is_thin, sentence_terms, whole_text, without_template
from index.text.reading import reads_as_latin
from index.text.resemblance import Resemblance, find_resemblance
from index.text.spelling import completion, corrected, unfinished_word
from index.text.terms import terms_of
from index.workers import spread

BATCH = 1024  # reports: workers idle for a moment at the end of each
MADE_BY = "entries"  # the note that says which encoder made them

log = logging.getLogger(__name__)


class Index:
    def __init__(self, store: Store, encoder: Encoder, cache: Path | None = None) -> None:
        self.store = store
        self.encoder = CachedEncoder(encoder, cache) if cache else encoder
        self.network: StoredNetwork | TrialNetwork = StoredNetwork(store, encoder.name)
        self._made_by, self._in_use = f"{ENTRY_FORMAT} {encoder.name}", False
        self._lock = threading.RLock()
        self._search: Search | None = None
        self._make: Make = partial(make_entries, store, self.encoder)
        threadpool_limits(1, "blas")  # idle BLAS threads would spin on the encoder's cores

    def __reduce__(self) -> tuple:
        return Index, (self.store, self.encoder), {"_in_use": self._in_use, "network": self.network}

    def add(self, reports: Iterable[Report], admit: Admit = iter) -> None:
        """Stores new or edited reports. Only text that changed is embedded.

        `admit` may leave some out. It runs in the transaction that stores them.
        """
        self._follow_encoder()
        self._write(reports, admit, self._made_by)

    @contextmanager
    def adding_many(self, count: int) -> Iterator[None]:
        """Within it, `add` works on several cores."""
        alone = self._make
        with spread(partial(make_entries, self.store, self.encoder), count) as self._make:
            try:
                yield
            finally:
                self._make = alone

    @property
    def superseded(self) -> bool:
        """Whether another model has taken over the store, after which this index refuses to work."""
        return self._in_use and self.store.note(MADE_BY) != self._made_by

    def remove(self, ids: Iterable[str]) -> None:
        self.store.reports.delete(ids)

    def rebuild(self, older_wait: bool = False) -> None:
        """Builds the search files anew, while searches go on in the old ones.

        With `older_wait`, a report that is older than all those stored is found only after the next build.
        A history that arrives newest first would otherwise force a build every few thousand reports.
        """
        self._follow_encoder()
        snapshot.build_snapshot(self.store, older_wait)

    def catch_up(self) -> None:
        """Builds the search files if they are due, so that workers do not each build them."""
        with self._searching(0):
            pass

    def fit(self, projects_of: ProjectsOf, before: Report | None = None) -> str:
        self._follow_encoder()
        sample = Sample.draw(self.store, before, MOST_DUPLICATES)
        if sample.duplicates < FEWEST_DUPLICATES:
            self.network.set(None)
            return f"kept the default model: {sample.duplicates} linked duplicates are too few to refit it"
        past = Index(self.store, self.encoder)  # this one stays in the present, for new reports
        past._in_use = True
        past.catch_up()
        network, outcome = refit(examples_of(list(sample.lessons(self.store)), past.gather, projects_of)[1])
        self.network.set(network)
        return outcome

    def rank(self, report: Report, scope: Scope) -> list[Suggestion]:
        is_unfinished = scope.as_typed and not report.description
        query = self._query(self._completed(report, scope) if is_unfinished else report)
        with self._searching(report.filed) as search:
            groups, evidence = self._gather(search, query, scope)
            if not evidence:
                return []
            scores = self.network.get().chances(evidence.values)
            require_numbers(scores.sum())
            order = np.argsort(-scores, kind="stable")
            order = order[evidence.is_related()[order]] if scope.as_typed else order
            best = [(groups[at], float(scores[at])) for at in order[: scope.top]]
            return as_suggestions(self.store, best)

    def gather(self, report: Report, scope: Scope) -> tuple[list[Group], Evidence | None]:
        """The candidates and their evidence, unscored."""
        query = self._query(report)
        with self._searching(report.filed) as search:
            return self._gather(search, query, scope)

    def resemblance(self, report: Report, other: Report) -> Resemblance:
        with self._searching(report.filed) as search:
            ours, theirs = (self._text(search, each, report.filed) for each in (report, other))
            return find_resemblance(ours, theirs, search.frequencies)

    def too_thin(self, report: Report) -> bool:
        if not is_thin(prepare(report.title, "")):
            return False
        with self._searching(report.filed) as search:
            return is_thin(self._text(search, report, report.filed))

    def _gather(self, search: Search, query: Query, scope: Scope) -> tuple[list[Group], Evidence | None]:
        timely = query.soon_after(search.last_filing())
        if not (entries := search.candidates(timely, scope)):
            return [], None
        candidates = load_candidates(self.store, entries, query.report, scope)
        return candidates.groups, gather_evidence(self.store, search, timely, candidates)

    def _completed(self, report: Report, scope: Scope) -> Report:
        """Finishes the title's last word from the titles that match the others, or else from the newest."""
        with self._searching(report.filed) as search:
            if not (start := unfinished_word(report.title, search.holders)):
                return report
        matching = [group.matched.title for group in self.gather(report, scope)[0]]
        if not (word := completion(start, matching)):
            word = completion(start, self.store.reports.titles_with(start, scope.projects, report.filed))
        return replace(report, title=report.title + word[len(start) :])

    def _text(self, search: Search, report: Report, before: int) -> Text:
        text = whole_text(report, lambda key: self.store.entries.has_project(key, before))
        return without_template(text, search.frequencies)

    def _query(self, report: Report) -> Query:
        with self._searching(report.filed) as search:
            text = corrected(self._text(search, report, report.filed), search.holders)
        ((_, vectors),) = vectors_of(self.store, self.encoder, [report.id], [text])
        terms = terms_of(text)
        is_legible = self.encoder.is_multilingual or reads_as_latin(text)
        return Query(
            report, terms, unpack([vectors])[0], sentence_terms(text, terms), is_legible, form_share(text)
        )

    @contextmanager
    def _searching(self, filed: int) -> Iterator[Search]:
        """Gives the search, in step with the store and as of that filing."""
        with self._lock:
            while True:
                self._follow_encoder()
                with self.store.transaction(write=False):
                    self._require(self._made_by)
                    search, self._search = self._search, None  # one that fails halfway is not kept
                    if not search or search.snapshot.manifest != self.store.note(snapshot.NOTE):
                        files = snapshot.open_snapshot(self.store)
                        search = Search(self.store, files) if files else None
                    if search and search.catch_up():
                        search.seek(filed)
                        self._search = search
                        yield search
                        return
                snapshot.build_snapshot(self.store)

    def _write(self, reports: Iterable[Report], admit: Admit, made_by: str | None) -> None:
        def admitted(batch: Sequence[Report]) -> Iterable[Report]:
            self._require(made_by)
            return admit(batch)

        for batch in chunked(reports, BATCH):
            write_entries(self.store, self._make, batch, admitted)

    def _follow_encoder(self) -> None:
        """At first use, embeds every report again if the model has changed. If stopped, it resumes.

        Later, a change is another index's doing, and following it back would set the two undoing each other.
        """
        if not self._in_use and self.store.note(MADE_BY) != self._made_by:
            with FileLock(self.store.folder / "encoder.lock", mode=0o600):
                if self.store.note(MADE_BY) != self._made_by:
                    if count := self.store.reports.count():
                        log.warning("the model has changed: embedding %d reports again", count)
                    self.store.set_note(MADE_BY, None)
                    self.store.set_note(snapshot.NOTE, None)
                    with self.adding_many(count):
                        self._write(self.store.reports.in_filing_order(), iter, made_by=None)
                    self.store.set_note(MADE_BY, self._made_by)
        self._in_use = True
        self._require(self._made_by)

    def _require(self, made_by: str | None) -> None:
        if self.store.note(MADE_BY) != made_by:
            raise Failure("the model was changed while this work was under way: start it again")
