"""python -m benchmarks.speed --help"""

import json
import multiprocessing
import shutil
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, replace
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.speed.commands import checked, home_for, milliseconds, timed
from benchmarks.speed.creep import under_churn
from benchmarks.speed.depth import verdicts_by_depth, within_reach
from benchmarks.speed.everything import time_everything
from benchmarks.speed.start import first_decision
from benchmarks.speed.synthetic import fill, indexed, repeated
from benchmarks.speed.typists import typing
from bot.sync.history import ENOUGH
from bot.workspace import FILES
from connectors.exports.read import read_history
from index.embedding.encoder import load_encoder
from index.index import Index
from index.store.store import Store

QUERIES = 300
WRITES = 100

history_file = click.Path(exists=True, dir_okay=False, path_type=Path)
keep_option = click.option(
    "--keep", type=click.Path(exists=True, path_type=Path), required=True, help="A folder for the trackers."
)
tracker_option = click.option(
    "--tracker", "kind", type=click.Choice(["bugzilla", "jira", "jira-dc"]), default="bugzilla"
)


@click.group()
def main():
    """Each figure is printed as a line of JSON. Run on a quiet machine."""


@main.command()
@click.argument("history", type=history_file)
def peers(history):
    """dupbot and the peer stacks, on one real history. Needs the `bench` extra."""
    older, queries = _split(history)
    with TemporaryDirectory() as folder:
        home = home_for(Path(folder))
        # Without comments, which the peers do not read.
        lines = (
            json.dumps(asdict(replace(each, additions=())), default=datetime.isoformat) for each in older
        )
        (home / "history.jsonl").write_text("\n".join(lines))
        importing = timed(home, "import", "history.jsonl")
        show(
            "import",
            importing | {"reports": len(older), "a_second": round(len(older) / importing["seconds"])},
        )
        show("check -", checked(home, queries))
        show("peers", apart(_time_peers, older, queries))
        show("add or edit one report", apart(_time_writes, home, queries[:WRITES]))
        show("--help", timed(home, "--help"))


@main.command()
@click.argument("history", type=history_file)
@click.option("--size", "sizes", type=int, multiple=True, default=(36_000, 2_000_000))
@keep_option
def growth(history, sizes, keep):
    """Search and reindex on synthetic trackers of any size. The queries are the history's newest reports."""
    real, queries = _split(history)
    for size in sizes:
        home = keep / str(size)
        if not home.exists():
            shutil.rmtree(building := keep / "building", ignore_errors=True)
            store = Store(home_for(building) / "data" / FILES)
            fill(store, indexed(real, keep / "real"), repeated(real, size), size)
            building.rename(home)
        show(f"reindex at {size}", timed(home, "reindex"))
        show(f"check - at {size}", checked(home, queries))
        show(f"add or edit one report at {size}", apart(_time_writes, home, queries[:WRITES]))
        show(f"disk at {size}", {"mb": sum(file.stat().st_size for file in home.rglob("*")) // 2**20})


@main.command()
@click.argument("history", type=history_file)
@click.option("--size", "sizes", type=int, multiple=True, default=(1000, 36_000, 1_000_000))
@keep_option
def everything(history, sizes, keep):
    """Every command and page, beside a sandbox tracker."""
    real, queries = _split(history)
    for size in sizes:
        with TemporaryDirectory(dir=keep) as folder:
            for name, figures in time_everything(
                real, indexed(real, keep / "real"), queries, size, Path(folder)
            ):
                show(f"{name} at {size}", figures)


@main.command()
@click.argument("history", type=history_file)
@tracker_option
@click.option("--people", default=30)
@click.option("--seconds", default=90)
@click.option("--reports", default=5000, help="How many of the newest the tracker holds.")
def typists(history, kind, people, seconds, reports):
    """Public search under load. Needs Apache, as the proxy."""
    with TemporaryDirectory() as folder:
        show(kind, typing(kind, read_history([history])[-reports:], people, seconds, Path(folder)))


@main.command()
@click.argument("histories", type=history_file, nargs=-1, required=True)
@click.option("--verdicts", is_flag=True, help="Also decide the newest 1,000 on a part and on the whole.")
def depth(histories, verdicts):
    """How much of a history the first sync has to read before the bot is of use."""
    for history in histories:
        reports = read_history([history])
        show(history.name, within_reach(reports))
        if verdicts:
            show(f"verdicts in {history.name}", verdicts_by_depth(reports, [ENOUGH], 1000))


@main.command()
@click.argument("history", type=history_file)
@tracker_option
@click.option("--size", default=500_000)
def start(history, kind, size):
    """The time to the first decision on a large tracker, which is asked at its default pace."""
    with TemporaryDirectory() as folder:
        show(kind, first_decision(kind, read_history([history]), size, Path(folder)))


@main.command()
@click.argument("history", type=history_file)
@click.option("--rounds", default=90)
def creep(history, rounds):
    """Memory and descriptors of a running bot under mass edits, settings reloads and visits."""
    with TemporaryDirectory() as folder:
        show("creep", under_churn(read_history([history])[-500:], rounds, Path(folder)))


def show(name, figures):
    print(json.dumps({name: figures}), flush=True)


def apart(work, *arguments):
    """In a process of its own, whose threads and memory end with it."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as process:
        return process.submit(work, *arguments).result()


def _time_peers(older, queries):
    from benchmarks.speed.peers import time_peers

    return time_peers(older, queries)


def _split(history):
    reports = read_history([history])
    return reports[:-QUERIES], reports[-QUERIES:]


def _time_writes(home, reports):
    """Each is embedded and committed to disk on its own, then edited."""
    index, waits = Index(Store(home / "data" / FILES), load_encoder()), []
    new = [replace(report, id=f"new-{report.id}", serial=0, created=datetime.now(UTC)) for report in reports]
    for report in new + [replace(report, title=f"Again: {report.title}") for report in new]:
        began = time.perf_counter()
        index.add([report])
        waits.append(time.perf_counter() - began)
    index.remove(report.id for report in new)
    return milliseconds(waits)


main()
