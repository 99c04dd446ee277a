"""The candidates, merged into groups of known duplicates, as they stood when the query was filed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from index.embedding.vectors import unpack
from index.ranking import Scope, Suggestion
from index.report import Report
from index.store.added import AddedTerms
from index.store.entries import Facts
from index.store.store import Store
from index.text.terms import KIND_SHIFT, TERM, Kind


@dataclass(frozen=True, slots=True)
class Group:
    ids: frozenset[str]  # every known member
    matched: Facts  # the member that the first stage liked best
    master: Facts  # or the last report on the way to it that may be suggested
    newest: float  # when the last member was filed


@dataclass(frozen=True, slots=True)
class Candidates:
    """`facts`, `terms` and `vectors` have a row for each report. Those of a group start at its `starts`."""

    groups: list[Group]
    starts: np.ndarray
    facts: list[Facts]
    terms: list[bytes]
    vectors: np.ndarray
    added: list[tuple[int, AddedTerms]]  # what people had added by then, each with its report's row


def load_candidates(store: Store, entries: Sequence[int], report: Report, scope: Scope) -> Candidates:
    """Leaves out an entry that has been retired since it was found."""
    now, filed = report.created.timestamp(), report.filed
    found = store.entries.with_facts(entries, now)
    known = {facts.id: facts for facts, _, _ in found.values()}
    group_of = store.duplicates.groups(known, known_at=now)
    members: dict[frozenset[str], list[tuple[Facts, bytes, bytes]]] = {}
    for member in filter(None, map(found.get, entries)):
        members.setdefault(group_of[member[0].id], []).append(member)
    if not members:
        return Candidates([], np.empty(0, int), [], [], np.empty(0, np.int8), [])

    if others := [id for ids in members for id in ids if id not in known]:
        known |= {facts.id: facts for facts in store.entries.facts(others, now) if facts.filed < filed}
    groups = [
        Group(
            ids,
            best,
            scope.way_to_master(best, known.get, filed)[-1] if best.duplicate_of else best,
            max(known[id].created for id in ids if id in known),
        )
        for ids, ((best, _, _), *_) in members.items()
    ]
    facts, terms, vectors = zip(*(member for group in members.values() for member in group), strict=True)
    starts = np.cumsum([0, *map(len, members.values())])[:-1]
    rows = {each.id: row for row, each in enumerate(facts)}
    added = [(rows[each.report], each) for each in store.added.before(rows, now)]
    return Candidates(groups, starts, list(facts), _with_added_traces(terms, added), unpack(vectors), added)


def _with_added_traces(terms: Sequence[bytes], added: list[tuple[int, AddedTerms]]) -> list[bytes]:
    """A report with no trace of its own takes the first that was added to it."""
    whole = list(terms)
    for row, each in added:
        if each.trace and not (np.frombuffer(whole[row], TERM)["id"] >> KIND_SHIFT == Kind.FRAME).any():
            whole[row] += each.trace
    return whole


def as_suggestions(store: Store, scored: Sequence[tuple[Group, float]]) -> list[Suggestion]:
    """Reads their reports. Call it in the transaction that loaded the groups, before they can go."""
    stored = store.reports.get_many(
        {facts.id for group, _ in scored for facts in (group.master, group.matched)}
    )
    return [
        Suggestion(stored[group.master.id], score, stored[group.matched.id], group.ids)
        for group, score in scored
    ]
