"""The one way by which a tracker's reports enter or leave the store."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from datetime import datetime

from bot.sync.removals import notice_removals
from bot.sync.session import Session
from index.report import Report
from index.store.reports import as_stored
from index.store.store import Store


def take(session: Session, reports: Iterable[Report], new_since: datetime | None = None) -> int:
    """Stores what a search found, and returns how many differed. Those filed after `new_since` are queued.

    A search can be slow or lag, so a copy that would undo a later change is read afresh instead.
    """
    found = list(reports)
    watched = [report for report in found if report.project in session.account.projects]
    _, changed, doubtful = _store(session, watched, new_since, read_after=None)
    moved_away = session.store.reports.get_many({each.id for each in found} - {each.id for each in watched})
    refresh(session, {*doubtful, *moved_away}, new_since)
    return changed


def refresh(
    session: Session, ids: Collection[str], new_since: datetime | None = None
) -> dict[str, Report | None]:
    """Reads the reports again, and makes the store agree. None is for one that is gone.

    One that the tracker fails on is left as it is, and out of the result.
    """
    if not ids:
        return {}
    reports, mark = session.store.reports, session.store.withdrawn.mark()
    read, broken = session.tracker.read(ids)
    for id, report in read.items():
        if report.id != id and report.project not in session.account.projects:
            reports.follow_move(id, report.id)
    found = {id: report for id, report in read.items() if report.project in session.account.projects}
    merged, _, overtaken = _store(session, found.values(), new_since, read_after=mark)
    reports.delete(id for id in ids if id not in broken and (id not in found or found[id].id != id))
    latest = {id: merged.get(each.id, each) for id, each in found.items() if each.id not in overtaken}
    return {id: latest.get(id) for id in ids if id not in broken}


def fetch(session: Session, ids: Collection[str], new_since: datetime | None = None) -> None:
    """As `refresh`, in fewer requests: only what a search leaves out is read singly."""
    left = set(ids)
    for reports in session.tracker.look_up(ids):
        take(session, reports, new_since)
        left -= {report.id for report in reports}
    refresh(session, left, new_since)


def _store(
    session: Session, reports: Iterable[Report], new_since: datetime | None, read_after: int | None
) -> tuple[dict[str, Report], int, set[str]]:
    """Returns the reports as merged with the stored ones, how many differed, and the ids of the doubtful.

    Those may be out of date, and were left out.
    `read_after` is the `Withdrawn.mark` from before a direct reading, and None for a search.
    """
    store, sent = session.store, {report.id: report for report in reports}
    notice_removals(session, sent)
    if too_old := list(filter(session.selection(()).leaves_out, sent.values())):
        store.left_out.note(too_old)
        store.reports.leave_out(sent.pop(each.id).id for each in too_old)
    stored, links = store.reports.get_many(sent), store.own_links.of(sent)
    sent = {id: _following(stored.get(id), _without(links, report)) for id, report in sent.items()}
    changed = [report for id, report in sent.items() if stored.get(id) != as_stored(report)]
    young_since, doubtful = session.young_since(), set[str]()

    def admit(batch: Sequence[Report]) -> list[Report]:
        doubtful.update(_out_of_date(store, batch, read_after))
        admitted = [report for report in batch if report.id not in doubtful]
        session.ledger.notice(admitted, stored, young_since, new_since)
        return admitted

    if changed:
        session.workspace.index.add(changed, admit)
    return sent, len(changed), doubtful


def _out_of_date(store: Store, reports: Sequence[Report], read_after: int | None) -> set[str]:
    public = {report.id: report for report in reports if not report.restricted}
    doubtful = store.withdrawn.among(public, read_after or 0)
    for id, (updated, restricted) in store.reports.states(public).items() if read_after is None else ():
        sent = public[id].updated
        if restricted or (sent and updated and sent < updated):
            doubtful.add(id)
    return doubtful


def _without(own_links: set[tuple[str, str]], report: Report) -> Report:
    if not own_links:
        return report
    return replace(report, links=tuple(id for id in report.links if (report.id, id) not in own_links))


def _following(stored: Report | None, sent: Report) -> Report:
    """Confirms the tracker's copy. While a resolution stands, a later edit does not move its time."""
    sent = replace(sent, confirmed=True)
    if stored and stored.updated == sent.updated:  # after any change, an attachment may have become private
        fetched = {each.attachment: each for each in stored.additions if each.attachment}
        sent = replace(sent, additions=tuple(fetched.get(each.attachment, each) for each in sent.additions))
    if not (sent.estimated and stored and stored.resolved and _outcome(stored) == _outcome(sent)):
        return sent
    # It may have been reopened in between, so after an edit the time is looked up again.
    is_settled = stored.confirmed and not stored.estimated and stored.updated == sent.updated
    return replace(sent, resolved=stored.resolved, estimated=not is_settled)


def _outcome(report: Report) -> tuple:
    return report.filed, report.resolution, report.duplicate_of
