"""The queue for older reports: pairs in which both are open, and the groups that they form."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from bot.decide import reaches
from bot.ledger import Offer
from bot.triage.queue import Filter, Item, Offered
from bot.workspace import Workspace
from index.report import Report


@dataclass(frozen=True, slots=True)
class Pair:
    score: float
    ids: tuple[str, str]


Pairs = tuple[Pair, ...]  # the most certain first


@dataclass(frozen=True, slots=True)
class Member:
    report: Report
    like: str  # the member that it resembles most
    score: float


def open_reports(workspace: Workspace, chosen: Filter) -> list[str]:
    """The ids of those that the backlog ranks, in filing order."""
    reports = workspace.store.reports.in_filing_order(chosen.since(), only_open=True)
    return [each.id for each in reports if not each.restricted and chosen.admits(each)]


def rank_open_reports(
    workspace: Workspace, advance: Callable[[int], None], ids: Sequence[str], threshold: float | None = None
) -> Offered:
    """Ranks each as of its filing. That moves the index back in time, so give it a workspace of its own."""
    offered = {}
    with workspace.spread(partial(_offers, workspace, threshold), len(ids)) as rank:
        for id, offers in zip(ids, rank(ids), strict=True):
            offered[id] = offers
            advance(1)
    return {id: offers for id, offers in offered.items() if offers}


def _offers(workspace: Workspace, threshold: float | None, ids: Sequence[str]) -> list[list[Offer]]:
    def of(report: Report) -> list[Offer]:
        matching = workspace.rules.matching.of_project(report.project)
        lowest = matching.effective_threshold if threshold is None else threshold
        likely = [each for each in workspace.rank(report) if reaches(each.score, lowest)]
        offers = [offer for each in likely for offer in workspace.decide(report, [each]).offers]
        # As if each had been open, so that those that are closed today drop out.
        return [Offer.of(each)._replace(was_open=True) for each in offers]

    reports = workspace.store.reports.get_many(ids)
    return [of(reports[id]) if id in reports and not reports[id].restricted else [] for id in ids]


def groups_of(items: Sequence[Item]) -> list[list[Member]]:
    """Each group's members, oldest first."""
    ends = [(item.report, each.report, each.score) for item in items for each in item.originals]
    reports = {report.id: report for a, b, _ in ends for report in (a, b)}
    return [_members(group, reports) for group in grouped(Pair(score, (a.id, b.id)) for a, b, score in ends)]


def grouped(pairs: Iterable[Pair]) -> list[Pairs]:
    """Joins pairs, the most certain first, while one hub pairs with all the others: so none is a chain."""
    ranked = sorted(pairs, key=lambda pair: (-pair.score, pair.ids))
    partners: dict[str, set[str]] = defaultdict(set)
    for pair in ranked:
        for id in pair.ids:
            partners[id].update(pair.ids)
    members = {id: {id} for id in partners}
    home = {id: id for id in partners}
    hubs = {id: [id] for id in partners}
    for pair in ranked:
        small, large = sorted((home[id] for id in pair.ids), key=lambda key: len(members[key]))
        if small == large:
            continue
        shared = [hub for hub in hubs[large] if members[small] <= partners[hub]]
        shared += [hub for hub in hubs[small] if members[large] <= partners[hub]]
        if shared:
            hubs[large] = shared
            members[large] |= members[small]
            home |= dict.fromkeys(members.pop(small), large)
    groups: dict[str, list[Pair]] = defaultdict(list)
    for pair in ranked:
        if home[pair.ids[0]] == home[pair.ids[1]]:
            groups[home[pair.ids[0]]].append(pair)
    return [tuple(group) for group in groups.values()]


def _members(group: Pairs, reports: Mapping[str, Report]) -> list[Member]:
    members: dict[str, Member] = {}
    for pair in group:
        for id, other in pair.ids, pair.ids[::-1]:
            members.setdefault(id, Member(reports[id], other, pair.score))
    return sorted(members.values(), key=lambda member: member.report.filed)
