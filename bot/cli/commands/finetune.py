import logging
import shutil
from dataclasses import asdict
from pathlib import Path
from tempfile import mkdtemp
from typing import TYPE_CHECKING

import click

from bot.cli.file_options import check_output, replay_options
from bot.output.terminal import counted, say, say_json, say_table
from connectors.exports.source import FileOptions
from index.errors import BadInput
from index.methods.catalogue import METHODS

if TYPE_CHECKING:
    from bot.evaluation.finetune import Outcome

log = logging.getLogger(__name__)


@click.command(
    epilog="""\b
Examples:
  dupbot finetune                      the indexed history; the bot takes up a winner by itself
  dupbot finetune history.jsonl.gz --out model
  dupbot finetune --recipe triplet --base distilbert/distilroberta-base"""
)
@click.option(
    "--recipe",
    type=click.Choice(["contrastive", "triplet"]),
    default="contrastive",
    show_default=True,
    help="Hard and in-batch negatives, with titles as further examples; or the thesis's triplet loss.",
)
@click.option("--base", metavar="MODEL", help="The model to start from.  [default: all-MiniLM-L6-v2]")
@click.option(
    "--epochs", type=click.IntRange(1, 100), default=3, show_default=True, help="Passes over the duplicates."
)
@click.option(
    "--method", type=click.Choice(list(METHODS)), metavar="M", help="The method to try the model in."
)
@click.option(
    "--from",
    "first",
    metavar="ID",
    help="The first report not to train on.  [default: a fifth of duplicates]",
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Save the model there, win or lose, and adopt nothing. With FILE, a winner goes to dupbot-model.",
)
@replay_options
def command(
    files: tuple[Path, ...],
    recipe: str,
    base: str | None,
    epochs: int,
    method: str | None,
    first: str | None,
    out: Path | None,
    config: Path | None,
    tracker: str | None,
    as_json: bool,
    file_options: FileOptions,
) -> None:
    """Train the SBERT model on a tracker's own reports.

    The new model is adopted only if it beats the present one on the newest duplicates, which it never saw.
    """
    from index.extras import require

    require("torch", "finetune")
    from bot.evaluation.finetune import finetune
    from bot.evaluation.replay import first_report
    from bot.evaluation.scratch import scratch_workspace
    from bot.settings.file import load_settings
    from bot.workspace import Workspace
    from index.embedding.encoder import DEFAULT_MODEL
    from index.finetune.adoption import adopt

    settings = load_settings(config)
    live = None if files else Workspace(settings, tracker)
    folder = out or (Path("dupbot-model") if files else None)
    check_output("--out", folder, files)
    if folder and folder.exists() and any(folder.iterdir()):
        raise BadInput(f"{folder} is not empty: remove it, or name another folder with --out")
    with scratch_workspace(settings, tracker, files, file_options, method) as scratch:
        held_out = first_report(scratch, first) if first else None
        trained = Path(mkdtemp(prefix="tuned-", dir=scratch.store.folder))
        outcome = finetune(scratch, base or DEFAULT_MODEL, recipe, epochs, held_out, trained)
        if not (outcome.wins or out):
            folder = None
        elif folder:
            shutil.copytree(trained, folder, dirs_exist_ok=True)
        elif live:
            folder = adopt(live.store, trained, live.rules.matching.model, outcome.unseen_from)
            log.info("%s", live.refit())
    adopted = outcome.wins and not (files or out)
    if as_json:
        figures = {name: value for name, value in asdict(outcome).items() if name != "unseen_from"}
        say_json(figures | {"adopted": adopted, "folder": folder and str(folder.resolve())})
    else:
        _show(outcome, folder, adopted)


def _show(outcome: Outcome, folder: Path | None, adopted: bool) -> None:
    import yaml

    say(
        f"Trained on {counted(outcome.trained_on, 'duplicate')}, "
        f"and tried in the method {outcome.method} on {outcome.tried_on:,} newer ones:\n"
    )
    models = {"present": outcome.current, "fine-tuned": outcome.tuned}
    rows = ([name, *(f"{value:.3f}" for value in figures.values())] for name, figures in models.items())
    say_table(["Model", *outcome.tuned], rows, right=outcome.tuned)
    if adopted:
        say(f"\nThe new model wins, and is now in use. To go back, delete {folder}.")
    elif outcome.wins and folder:
        settings = yaml.safe_dump({"matching": {"model": str(folder.resolve())}}, allow_unicode=True)
        say(f"\nThe new model wins. To use it, set:\n\n{settings.rstrip()}")
    else:
        saved = f", in {folder}," if folder else ""
        say(f"\nThe new model{saved} is not clearly better: keep the present one.")
