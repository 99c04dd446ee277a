"""Open reports with their likely originals: new ones from the ledger, and older ones ranked anew."""

import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from more_itertools import chunked

from bot.citations import cited_by
from bot.decide import reaches
from bot.ledger import Ledger, Offer
from bot.settings.values import matches
from bot.workspace import Workspace
from index.report import NUMBER_BITS, Report

Offered = Mapping[str, Sequence[Offer]]  # by report; it holds no text, so it may be kept


@dataclass(frozen=True, slots=True)
class Original:
    report: Report
    score: float
    matched: Report  # the member of its group whose text matched


@dataclass(frozen=True, slots=True)
class Item:
    """One entry of the queue or the backlog."""

    report: Report
    originals: tuple[Original, ...]  # the surest first, and never none

    @property
    def ids(self) -> set[str]:
        return {self.report.id, *(end.id for each in self.originals for end in (each.report, each.matched))}


@dataclass(frozen=True, slots=True)
class Filter:
    """An empty field lets all through."""

    projects: Collection[str] = ()
    components: Collection[str] = ()
    newer_than: timedelta | None = None

    def since(self) -> int:
        """A `Report.filed` before which it admits none."""
        return (
            max(int(time.time() - self.newer_than.total_seconds()), 0) << NUMBER_BITS
            if self.newer_than
            else 0
        )

    def admits(self, report: Report) -> bool:
        components = (report.component, *report.component.split(", "))
        return (
            (not self.projects or report.project in self.projects)
            and (
                not self.components or any(matches(one, own) for one in self.components for own in components)
            )
            and (self.newer_than is None or datetime.now(UTC) - report.created <= self.newer_than)
        )


def queue(workspace: Workspace, threshold: float | None = None) -> list[Item]:
    """The reports that the bot has decided on. `threshold` stands in for those in the settings."""
    matching = workspace.rules.matching

    def lowest(project: str) -> float:
        return matching.of_project(project).effective_queue_threshold if threshold is None else threshold

    decisions = Ledger(workspace.store).with_offers(min(map(lowest, ["", *matching.projects])))
    offered = {
        each.report: [offer for offer in each.offers if reaches(offer.score, lowest(each.project))]
        for each in decisions
    }
    return standing(workspace, offered)


def standing(workspace: Workspace, offered: Offered) -> list[Item]:
    """What is left of the offers as the store is now, the surest first."""
    items = [item for ids in chunked(offered, 500) for item in _items(workspace, offered, ids)]
    return sorted(items, key=lambda item: (-item.originals[0].score, -item.report.filed))


def ids_of(items: Iterable[Item]) -> set[str]:
    return set().union(*(item.ids for item in items))


def shown(items: Iterable[Item], public: Mapping[str, Report]) -> list[Item]:
    """Without what rests on a report outside `public`, and with the text that it has of the others."""
    left = []
    for item in items:
        originals = tuple(
            Original(public[each.report.id], each.score, public[each.matched.id])
            for each in item.originals
            if each.report.id in public and each.matched.id in public
        )
        if originals and item.report.id in public:
            left.append(Item(public[item.report.id], originals))
    return sorted(left, key=lambda item: -item.originals[0].score)


def for_a_command(
    items: Sequence[Item], confirm: Callable[[set[str]], Mapping[str, Report] | None]
) -> list[Item]:
    """As `shown`. If the tracker cannot confirm anything, all stay, without their text."""
    if (public := confirm(ids_of(items))) is None:
        reports = [
            report
            for item in items
            for each in item.originals
            for report in (item.report, each.report, each.matched)
        ]
        public = {each.id: replace(each, title="", description="", additions=()) for each in reports}
    return shown(items, public)


def _items(workspace: Workspace, offered: Offered, ids: list[str]) -> Iterator[Item]:
    store = workspace.store
    reports = store.reports.get_many(
        {*ids, *(end for id in ids for each in offered[id] for end in (each.id, each.matched))}
    )
    readable = {id: report for id, report in reports.items() if not report.restricted}
    groups = store.duplicates.groups(readable)
    dismissed = store.dismissals.of(each.filed for each in readable.values())
    for report in (readable[id] for id in ids if id in readable and readable[id].is_open):
        if workspace.is_joined_by_earlier(report, groups[report.id]):
            continue
        offers = [each for each in offered[report.id] if each.id in readable and each.matched in readable]
        cited = cited_by(report, [id for each in offers for id in groups[each.id]])
        settled = {*groups[report.id], *cited, *dismissed[report.filed]}
        scope, originals = workspace.scope(report), []
        for offer in offers:
            master = scope.way_to_master(readable[offer.id], store.reports.get)[-1]
            is_resolved_since = offer.was_open and not master.is_open
            is_allowed = scope.projects is None or master.project in scope.projects
            if is_allowed and not (
                is_resolved_since or settled & groups[offer.id] or cited_by(master, [report.id])
            ):
                settled |= groups[offer.id]
                originals.append(Original(master, offer.score, readable[offer.matched]))
        if originals:
            yield Item(report, tuple(originals))
