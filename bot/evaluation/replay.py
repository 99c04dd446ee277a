"""Ranks each report of a history as the bot would have on the day it was filed."""

import logging
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import tee
from typing import NamedTuple

from bot.decide import reaches
from bot.output.progress import progress
from bot.workspace import Workspace
from index.errors import BadInput
from index.ranking import Suggestion
from index.report import NUMBER_BITS, Report
from index.store.labels import Labels, triaged_until

DEPTH = 25  # the papers report recall up to here

log = logging.getLogger(__name__)


type Scored = list[tuple[str, float]]  # ids, best first


class Ranked(NamedTuple):
    ranking: Scored
    offers: Scored
    seconds: float = 0


class LabelledSuggestion(NamedTuple):
    id: str
    score: float
    right: bool  # triagers put it in the report's group


@dataclass(frozen=True, slots=True)
class Replayed:
    id: str
    project: str
    ranking: tuple[LabelledSuggestion, ...]
    offers: tuple[LabelledSuggestion, ...]  # what a comment would list at a threshold of 0
    threshold: float  # that in the settings
    queue_threshold: float
    first_right: float  # its place in the ranking
    duplicate: bool
    unknown: bool  # resolved as a duplicate of nothing in the history
    triaged: bool  # old enough for its outcome to count
    seconds: float

    @property
    def listed(self) -> list[str]:
        """The ids that its comment names."""
        return [each.id for each in self.offers if reaches(each.score, self.threshold)]


def first_report(workspace: Workspace, id: str | None = None, most: int | None = None) -> Report:
    """That with `id`, or else the first of the newer half, or of the newest `most`.

    A fine-tuned encoder knows the answers for the reports that it was trained on, so those are passed over.
    """
    store = workspace.store
    if id is None:
        count = store.reports.count()
        unseen = store.reports.count(since=int(workspace.unseen_from) << NUMBER_BITS)
        return store.reports.newest(1, skip=min(count - count // 2, most or count, unseen or count) - 1)[0]
    if not (report := store.reports.get(id)):
        raise BadInput(f"--from {id}: the history has no such report")
    return report


def learn(workspace: Workspace, first: Report) -> None:
    """Fits on what was known when `first` was filed."""
    log.info("learning from the reports before %s", first.id)
    log.info("%s", workspace.ranker.fit(workspace.projects_of, before=first))


def replay(workspace: Workspace, first: Report, known: Mapping[str, Ranked] = {}) -> Iterator[Replayed]:
    """Ranks the reports from `first` on, but for those that are `known`."""
    store = workspace.store
    labels, triaged, count = Labels(store), triaged_until(store), store.reports.count(since=first.filed)

    def labelled(report: Report, ranking: Scored) -> tuple[LabelledSuggestion, ...]:
        return tuple(LabelledSuggestion(id, score, labels.same(report.id, id)) for id, score in ranking)

    reports, again = tee(store.reports.in_filing_order(since=first.filed))
    spread = workspace.spread(partial(_rank, workspace), count - len(known))
    with progress("Replaying", count) as advance, spread as rank:
        rankings = rank(each.as_filed() for each in again if each.id not in known)
        for report in reports:
            ranked = known.get(report.id) or next(rankings)
            matching = workspace.rules.matching.of_project(report.project)
            yield Replayed(
                report.id,
                report.project,
                ranking=labelled(report, ranked.ranking),
                offers=labelled(report, ranked.offers),
                threshold=matching.effective_threshold,
                queue_threshold=matching.effective_queue_threshold,
                first_right=labels.first_right(report.id, (id for id, _ in ranked.ranking)),
                duplicate=labels.is_duplicate(report),
                unknown=labels.is_unknown(report),
                triaged=report.created.timestamp() <= triaged,
                seconds=ranked.seconds,
            )
            advance(1)


def _rank(workspace: Workspace, reports: Sequence[Report]) -> list[Ranked]:
    ranker, found = workspace.ranker, []
    for report in reports:
        live, began = workspace.scope(report), time.perf_counter()
        ranking = () if report.restricted else ranker.rank(report, replace(live, top=DEPTH))
        seconds = time.perf_counter() - began
        top = [
            replace(s, report=_unlinked(s.report), matched=_unlinked(s.matched)) for s in ranking[: live.top]
        ]
        offers = workspace.decide(_unlinked(report), top).offers
        found.append(Ranked(_scored(ranking), _scored(offers), seconds))
    return found


def _unlinked(report: Report) -> Report:
    """Without its labels, and links other than to a master: they have no date, and many come in triage."""
    return replace(report, links=(), labels=()) if report.links or report.labels else report


def _scored(suggestions: Sequence[Suggestion]) -> Scored:
    return [(each.report.id, each.score) for each in suggestions]
