import json
from pathlib import Path

import click

from bot.cli.file_options import replay_options
from bot.output.terminal import say_json
from connectors.exports.source import FileOptions
from index.methods.catalogue import METHODS


@click.command(
    epilog="""\b
Examples:
  dupbot compare history.jsonl.gz --last 2000 --out comparison
  dupbot compare --method dupbot --method rep --method threshold:threshold=85%
  dupbot compare --method mlp --method mlp:features=component,topics=7"""
)
@click.option(
    "--method",
    "methods",
    multiple=True,
    metavar="M[:KEY=VALUE,...]",
    help="A method, and any parameters to change. Repeatable.  [default: all]",
)
@click.option(
    "--last",
    type=click.IntRange(min=2),
    metavar="N",
    help="Use only the newest N reports. Summaries of a whole history take hours.",
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Also write comparison.md, comparison.json and recall.png there, after each method.",
)
@replay_options
def command(
    files: tuple[Path, ...],
    methods: tuple[str, ...],
    last: int | None,
    out: Path | None,
    config: Path | None,
    tracker: str | None,
    as_json: bool,
    file_options: FileOptions,
) -> None:
    """Replay a history with every method, and compare their figures.

    Each method learns from the older half and ranks the newer half, as in `evaluate`.
    """
    from bot.cli.commands.compare import tables
    from bot.evaluation.compare import compare, parse_variant
    from bot.evaluation.replay import first_report
    from bot.evaluation.scratch import scratch_workspace
    from bot.settings.file import load_settings
    from index.extras import require

    variants = [parse_variant(name) for name in dict.fromkeys(methods or METHODS)]
    if out:
        require("plots", "--out")
        out.mkdir(parents=True, exist_ok=True)
    results = {}
    with scratch_workspace(load_settings(config), tracker, files, file_options) as scratch:
        if last:
            scratch.index.remove(each.id for each in scratch.store.reports.newest(-1, skip=last))
            scratch.index.rebuild()
        for name, figures in compare(scratch, variants, first_report(scratch), optional=not methods):
            results[name] = figures
            if out:
                (out / "comparison.json").write_text(json.dumps(results, indent=1), "utf-8")
                (out / "comparison.md").write_text(tables.markdown(results), "utf-8")
                tables.plot(results, out / "recall.png")
    (say_json if as_json else tables.show)(results)
