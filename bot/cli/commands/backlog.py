from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bot.cli.list_options import chosen_filter, list_options, require_one_format, say_csv
from bot.output.terminal import counted, say, say_json, say_table
from index.errors import BadInput

if TYPE_CHECKING:
    from bot.triage.backlog import Member
    from bot.workspace import Workspace

_EXAMPLES = """\b
Examples:
  dupbot backlog
  dupbot backlog --project HDFS --threshold 5%
  dupbot backlog --csv > backlog.csv
"""
_COLUMNS = ("group", "id", "like", "score", "project", "created", "title")


@click.command(epilog=_EXAMPLES)
@list_options
def command(
    threshold: float | None,
    as_csv: bool,
    as_json: bool,
    config: Path | None,
    tracker: str | None,
    **only: Any,
) -> None:
    """Group open reports of any age that probably duplicate each other.

    The most certain group comes first. Reports that already link to or cite each other are left out.
    Asks the tracker only whether they are still public, and posts nothing.
    """
    from bot.output.progress import progress
    from bot.settings.file import load_settings
    from bot.triage.backlog import groups_of, open_reports, rank_open_reports
    from bot.triage.queue import for_a_command, standing
    from bot.watcher import Watcher
    from bot.workspace import Workspace

    require_one_format(as_csv, as_json)
    workspace = Workspace(load_settings(config), tracker)
    if workspace.store.reports.is_empty():
        raise BadInput("the index is empty: fill it with `dupbot run --once` or `dupbot import FILE`")
    ids = open_reports(workspace, chosen_filter(workspace, **only))
    with progress("Comparing reports", len(ids)) as advance:
        items = standing(workspace, rank_open_reports(workspace, advance, ids, threshold))
    groups = groups_of(for_a_command(items, Watcher(workspace).disclosure.public_if_known))
    if as_json:
        say_json({"groups": [_as_json(group) for group in groups]})
    elif as_csv:
        say_csv(
            _COLUMNS, ([n, *_fields(each).values()] for n, group in enumerate(groups, 1) for each in group)
        )
    else:
        _say_table(workspace, groups)


def _as_json(group: list[Member]) -> dict[str, Any]:
    reports = [_fields(member) for member in group]
    return {"score": max(report["score"] for report in reports), "reports": reports}


def _fields(member: Member) -> dict[str, Any]:
    report = member.report
    values = (report.id, member.like, round(member.score, 4), report.project, report.created, report.title)
    return dict(zip(_COLUMNS[1:], values, strict=True))


def _say_table(workspace: Workspace, groups: list[list[Member]]) -> None:
    if not groups:
        say("No open reports look like duplicates of each other. A lower --threshold shows weaker pairs.")
        return
    rows = [
        (
            "" if place else number,
            member.report.id,
            member.like,
            workspace.rules.matching.spell_score(member.score),
            member.report.created.date(),
            member.report.title,
        )
        for number, group in enumerate(groups, 1)
        for place, member in enumerate(group)
    ]
    say_table(("Group", "Report", "Like", "Score", "Filed", "Title"), rows, right=("Group", "Score"))
    say(f"\n{counted(len(rows), 'open report')} in {counted(len(groups), 'group')}.")
