from pathlib import Path

import click

from bot.cli.file_options import check_output, replay_options
from bot.cli.options import share
from bot.output.terminal import say_json
from connectors.exports.source import FileOptions
from index.errors import BadInput
from index.methods.catalogue import METHODS

_PICTURES = (".png", ".svg", ".pdf")


@click.command(
    epilog="""\b
Examples:
  dupbot tune                          the indexed history
  dupbot tune --precision 50%          half of the comments confirmed
  dupbot tune export.xml --rate 3 --plot curves.png"""
)
@click.option(
    "--precision",
    type=share,
    metavar="P",
    help="The share of comments that triagers should confirm.  [default: 35%]",
)
@click.option(
    "--rate",
    type=click.FloatRange(0, 100, min_open=True),
    metavar="N",
    help="Or the most comments per hundred reports.",
)
@click.option(
    "--method", type=click.Choice(list(METHODS)), metavar="M", help="Another than that in the settings."
)
@click.option(
    "--plot",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="OUT",
    help="Also save the curves, as .png, .svg or .pdf.",
)
@replay_options
def command(
    files: tuple[Path, ...],
    precision: float | None,
    rate: float | None,
    method: str | None,
    plot: Path | None,
    config: Path | None,
    tracker: str | None,
    as_json: bool,
    file_options: FileOptions,
) -> None:
    """Show what each threshold would have caught and got wrong, and recommend one."""
    from bot.cli.commands.tune import tables
    from bot.evaluation.candidates import choose_candidates
    from bot.evaluation.kept import tuning_replay
    from bot.evaluation.scratch import scratch_workspace, tracker_meant
    from bot.evaluation.tuning import Goal, Tuning, settings_yaml
    from bot.settings.file import load_settings
    from bot.watcher import Watcher
    from bot.workspace import Workspace
    from index.extras import require

    if precision is not None and rate is not None:
        raise BadInput("give --precision or --rate, not both")
    if plot:
        if plot.suffix.lower() not in _PICTURES:
            raise BadInput(f"--plot {plot}: the name must end in {', '.join(_PICTURES)}")
        check_output("--plot", plot, files)
        require("plots", "--plot")
    goal = Goal(per_hundred=rate) if precision is None else Goal(precision)
    settings = load_settings(config)
    with scratch_workspace(
        settings, tracker, files, file_options, method, needs_links=True, only_ranks=True
    ) as workspace:
        candidates = choose_candidates(workspace) if workspace.rules.matching.method == "hybrid" else None
        matching = workspace.rules.matching
        live = None if files else Workspace(settings, tracker)
        tuning = Tuning(list(tuning_replay(workspace, live.store if live else None)), goal)
        threshold = tuning.advice.point.threshold if tuning.advice.point else None
        examples = tables.examples(tuning, workspace.store, threshold or matching.effective_threshold)

    if live:
        tables.withhold(examples, Watcher(live).disclosure)
    name = tracker_meant(settings, tracker)
    to_paste = settings_yaml(
        settings, name, matching.method, threshold, tuning.project_thresholds, candidates
    )
    if plot:
        tables.plot(tuning, plot)
    if as_json:
        say_json(tables.as_dict(tuning) | {"examples": examples, "yaml": to_paste})
    else:
        tables.show(tuning, matching, examples, to_paste)
