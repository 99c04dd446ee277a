"""A workspace for a replay, so that what it learns never reaches the live bot, nor the reverse."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from more_itertools import chunked

from bot.output.progress import progress
from bot.settings.root import Settings
from bot.workspace import FILES, Workspace
from connectors.exports.read import as_history, read_reports
from connectors.exports.source import FileOptions
from index.embedding.cache import shared_cache
from index.errors import BadInput
from index.finetune.adoption import MODELS, model_in_use, unseen_from
from index.index import BATCH, MADE_BY
from index.learning.refit import TrialNetwork
from index.report import Report
from index.store.copies import folder_for_copy


@contextmanager
def scratch_workspace(
    settings: Settings,
    tracker: str | None,
    files: Sequence[Path],
    options: FileOptions,
    method: str | None = None,
    needs_links: bool = False,
    only_ranks: bool = False,
) -> Iterator[Workspace]:
    """A workspace that holds `files`, or else the indexed history.

    `only_ranks` promises to change neither its reports, nor its method or model.
    """
    if files:
        opened = from_files(settings, tracker, files, options, needs_links)
    else:
        opened = from_store(settings, tracker, only_ranks and method in (None, "dupbot"))
    with opened as workspace:
        if method:
            use_method(workspace, method)
        yield workspace


def tracker_meant(settings: Settings, tracker: str | None) -> str | None:
    """The tracker whose rules apply, if any. A file needs no `--tracker`, even among several."""
    return settings.choose(tracker) if tracker or len(settings.trackers) == 1 else None


def use_method(workspace: Workspace, method: str) -> None:
    """Switches to the method, with its defaults: thresholds in the settings are on another scale."""
    if method != workspace.rules.matching.method:
        workspace.override_matching(
            method=method, threshold=None, queue_threshold=None, candidates=None, projects={}
        )


@contextmanager
def from_files(
    settings: Settings,
    tracker: str | None,
    files: Sequence[Path],
    options: FileOptions,
    needs_links: bool = False,
) -> Iterator[Workspace]:
    """Indexes the files, with all their projects searched together and its embeddings cached."""
    rules, named = settings.rules(name := tracker_meant(settings, tracker)), ", ".join(map(str, files))
    if not (reports := _in_filing_order(files, options)):
        raise BadInput(f"there are no reports in {named}")
    if needs_links and not any(report.duplicate_of for report in reports):
        raise BadInput(
            f"no report in {named} is linked to its original. Export Bugzilla as XML, since its "
            "CSV has no links, and Jira as XML or as CSV with all fields. If the links are in a second file, "
            "name that too; if in an unknown column, pass --column duplicate_of=NAME"
        )
    with TemporaryDirectory(prefix="dupbot-") as folder:
        scratch = {"data_dir": Path(folder), "trackers": {}, "matching": rules.matching, "skip": rules.skip}
        workspace = Workspace(settings.model_copy(update=scratch), cache=shared_cache())
        workspace.store.skip_flushing()
        if name and (settings.data_dir / name / MODELS).is_dir():
            _use_encoder_of(Workspace(settings, name), workspace)
        with progress("Indexing", len(reports)) as advance, workspace.index.adding_many(len(reports)):
            for batch in chunked(reports, BATCH):
                workspace.index.add(batch)
                advance(len(batch))
        del reports
        yield workspace


@contextmanager
def from_store(settings: Settings, tracker: str | None, only_ranks: bool) -> Iterator[Workspace]:
    """The indexed history, without anything that has been fitted to it.

    It is a copy, unless a network in memory is all that will be fitted.
    """
    live = Workspace(settings, tracker)
    if live.store.reports.is_empty():
        raise BadInput(
            "nothing is indexed yet: give a history FILE, or run `dupbot run --once` or `dupbot import`"
        )
    if only_ranks and live.rules.matching.method == "dupbot":
        _use_encoder_of(live, live)
        live.index.network = TrialNetwork()
        yield live
        return
    with folder_for_copy(live.store.folder) as folder:
        live.store.copy_for_replay(folder / (live.name or FILES), notes=[MADE_BY])
        workspace = Workspace(settings.model_copy(update={"data_dir": folder}), live.name)
        _use_encoder_of(live, workspace)
        yield workspace


def _use_encoder_of(live: Workspace, scratch: Workspace) -> None:
    """Thresholds hold for one encoder, so a replay uses the one that the bot has adopted."""
    configured = live.rules.matching.model
    scratch.override_matching(model=model_in_use(live.store, configured))
    scratch.unseen_from = unseen_from(live.store, configured)


def _in_filing_order(files: Sequence[Path], options: FileOptions) -> list[Report]:
    """Sorts the files' reports. If they are sorted already, those of one second keep their order."""
    reports = list(read_reports(files, options))
    unique = len({report.id for report in reports}) == len(reports)
    if not unique or any(first.created > second.created for first, second in pairwise(reports)):
        reports = as_history(reports)
    return [replace(report, serial=place) for place, report in enumerate(reports, 1)]
