import json
from pathlib import Path

import click

from bot.cli.file_options import check_output, replay_options
from bot.output.terminal import say, say_json, say_table
from connectors.exports.source import FileOptions
from index.methods.catalogue import METHODS

_MEANINGS = {
    "reports": "replayed, without those resolved as a duplicate of nothing here",
    "duplicates": "reports linked to an earlier one",
    "recall@1": "duplicates whose first suggestion is right",
    "recall@10": "... or one of the first ten",
    "mrr": "mean reciprocal rank, to 20",
    "map": "the same to 25: the papers' MAP",
    "caught@5%": "duplicates caught by commenting on the surest 5% of reports",
    "caught@20%": "... or by reading the surest fifth",
    "area": "under the curve of precision against duplicates caught",
    "comments": "at the threshold in the settings",
    "precision": "comments that triagers confirmed: a lower bound, since they miss duplicates",
    "caught": "duplicates that those comments catch",
    "queued": "reports that enter the queue",
    "queue_caught": "duplicates that it holds with their original",
    "calibration": "mean distance between the top score and how often it is right",
    "accuracy": "the right report, or rightly none",
    "binary_accuracy": "duplicate or not",
    "never_accuracy": 'either accuracy of always answering "not a duplicate"',
    "duplicate_f1": "of the class of duplicates",
    "ms_per_query": "median, with embeddings cached",
}


@click.command(
    epilog="""\b
Examples:
  dupbot evaluate                                  the indexed history
  dupbot evaluate export.csv --cold                as on the first day
  dupbot evaluate history.jsonl.gz --method bm25 --rankings bm25.jsonl"""
)
@click.option("--method", type=click.Choice(list(METHODS)), metavar="M", help=f"One of {', '.join(METHODS)}.")
@click.option("--cold", is_flag=True, help="Learn nothing from the history first.")
@click.option("--from", "first", metavar="ID", help="The first report to rank.  [default: the middle one]")
@click.option(
    "--rankings",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="OUT",
    help="Also write each ranking, as JSON Lines.",
)
@replay_options
def command(
    files: tuple[Path, ...],
    method: str | None,
    cold: bool,
    first: str | None,
    rankings: Path | None,
    config: Path | None,
    tracker: str | None,
    as_json: bool,
    file_options: FileOptions,
) -> None:
    """Replay a history and measure how many duplicates are found.

    Learns from the older reports, then ranks each newer one using only what was known when it was filed.
    """
    from bot.evaluation.figures import figures, spell_figure
    from bot.evaluation.replay import first_report, learn, replay
    from bot.evaluation.scratch import scratch_workspace
    from bot.settings.file import load_settings

    check_output("--rankings", rankings, files)
    with scratch_workspace(
        load_settings(config), tracker, files, file_options, method, only_ranks=True
    ) as workspace:
        start = first_report(workspace, first)
        if not cold:
            learn(workspace, start)
        replayed = list(replay(workspace, start))
    if rankings:
        with rankings.open("w", encoding="utf-8") as out:
            for row in replayed:
                suggestions = [{"id": each.id, "score": each.score} for each in row.ranking]
                line = {"id": row.id, "suggestions": suggestions, "comment": bool(row.listed)}
                print(json.dumps(line | {"listed": row.listed}), file=out)
    found = figures(replayed)
    if as_json:
        say_json(found)
        return
    rows = ((name, spell_figure(value), _MEANINGS.get(name, "")) for name, value in found.items())
    say_table(["Measure", "Value", ""], rows, right=["Value"])
    if not found["duplicates"]:
        say("\nNone of these reports is linked to an earlier one, so recall cannot be measured.")
