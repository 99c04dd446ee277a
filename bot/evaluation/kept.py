"""The replay behind `tune` and the Tuning page. It is kept, so that the next one ranks only new reports."""

import hashlib
import logging
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from pydantic import Field

from bot.evaluation.replay import Ranked, Replayed, Scored, first_report, learn, replay
from bot.sync.notes import Note
from bot.workspace import Workspace
from index.learning.network import DEFAULT_FILE, Network
from index.report import Report
from index.store.entries import ENTRY_FORMAT
from index.store.store import Store

MOST_REPORTS = 20_000  # older ones say little about next month, and would make a large tracker's tuning slow

_KEPT_FOR = timedelta(days=7)
_MOST_NEW = 0.2  # of the replayed reports
_MOST_DRIFT = 0.02  # of the reports and links that were learned from, as after an import

log = logging.getLogger(__name__)


class KeptReplay(Note):
    """Ids and scores only. Triagers' answers are looked up afresh each time."""

    basis: str = ""
    made: datetime = datetime.min.replace(tzinfo=UTC)
    first: str = ""
    past: tuple[int, int] = (0, 0)  # see `_past`
    network: str = ""
    offers: dict[str, Scored] = Field(default_factory=dict)

    def first_if_valid(self, basis: str, store: Store) -> Report | None:
        is_recent = abs(datetime.now(UTC) - self.made) < _KEPT_FOR
        if self.basis != basis or not is_recent or not (first := store.reports.get(self.first)):
            return None
        drifts = (
            abs(now - then) / max(then, 1) for now, then in zip(_past(store, first), self.past, strict=True)
        )
        has_grown = store.reports.count(since=first.filed) > (1 + _MOST_NEW) * len(self.offers)
        return None if has_grown or max(drifts) > _MOST_DRIFT else first


def tuning_replay(scratch: Workspace, live: Store | None) -> Iterator[Replayed]:
    """`live` is the store whose history `scratch` holds, if any. A kept row's ranking is only its offers."""
    is_keepable = live is not None and scratch.ranker is scratch.index
    kept = KeptReplay.load(live) if live and is_keepable else KeptReplay()
    made_with = (settings_basis(scratch), scratch.index.encoder.name, ENTRY_FORMAT, DEFAULT_FILE.read_text())
    basis = hashlib.sha256(repr(made_with).encode()).hexdigest()
    if first := kept.first_if_valid(basis, scratch.store):
        log.info("adding to the replay of %s", kept.made.date())
        scratch.index.network.set(Network.from_json(kept.network))
    else:
        learn(scratch, first := first_report(scratch, most=MOST_REPORTS))
        kept = KeptReplay(
            basis=basis, made=datetime.now(UTC), first=first.id, past=_past(scratch.store, first)
        )
        kept.network = scratch.index.network.get().to_json()
    for row in replay(scratch, first, {id: Ranked(each, each) for id, each in kept.offers.items()}):
        kept.offers[row.id] = [(each.id, each.score) for each in row.offers]
        yield row
    if live and is_keepable:
        kept.save(live)


def settings_basis(workspace: Workspace) -> object:
    """The settings that a replay depends on. Thresholds are not among them, since it covers all."""
    matching, tracker = workspace.rules.matching, workspace.tracker_settings
    others = matching.model_dump(exclude={"threshold", "queue_threshold", "projects"})
    each = [
        (p.max_suggestions, p.effective_candidates)
        for p in map(matching.of_project, tracker.projects if tracker else ())
    ]
    return others, each, workspace.rules.skip, tracker and (tracker.projects, tracker.groups)


def _past(store: Store, first: Report) -> tuple[int, int]:
    """How many reports there were before the first, and how many known duplicates."""
    earlier = store.reports.count() - store.reports.count(since=first.filed)
    return earlier, len(store.duplicates.pairs(first.created.timestamp()))
