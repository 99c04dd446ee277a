"""python -m benchmarks.quality --help"""

import json
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.quality import training
from benchmarks.quality.approximation import exact_and_approximate
from benchmarks.quality.histories import history, indexed, name_of
from benchmarks.quality.titles import from_titles
from bot.evaluation.figures import SHOWN, figures
from bot.evaluation.replay import first_report, learn, replay
from index.learning import network

UNSPACED = ("seamonkey", "zookeeper", "eclipse-jdt-titles")  # these are also written like Chinese

files = click.argument(
    "files", type=click.Path(exists=True, dir_okay=False, path_type=Path), nargs=-1, required=True
)
keep = click.option(
    "--keep",
    type=click.Path(path_type=Path),
    required=True,
    help="A folder for examples and networks. Empty it when the evidence changes.",
)
tested = click.option(
    "--test", "tested", multiple=True, required=True, metavar="NAME", help="Left out of training."
)


@click.group()
def main():
    threadpool_limits(1, "blas")


@main.command()
@files
@keep
def train(files, keep):
    """Rebuild the model that ships in the package."""
    network.DEFAULT_FILE.write_text(_trained(files, keep).to_json())


@main.command()
@files
@keep
@tested
@click.option("--cold", is_flag=True, help="Also without a refit on the older half.")
@click.option("--titles", is_flag=True, help="Search for titles alone, after the replay.")
def table(files, keep, tested, cold, titles):
    """`dupbot evaluate`, with a default model that has seen none of the tested histories."""
    network.DEFAULT_FILE = keep / f"without-{'-'.join(sorted(tested))}.json"
    if not network.DEFAULT_FILE.exists():
        others = [each for each in files if name_of(each) not in tested]
        network.DEFAULT_FILE.write_text(_trained(others, keep).to_json())
    network.default_network.cache_clear()
    for file in (each for each in files if name_of(each) in tested):
        with indexed(file) as workspace:
            first = first_report(workspace)
            for is_cold in (True, False) if cold else (False,):
                if not is_cold:
                    learn(workspace, first)
                workspace.index.network.set(
                    workspace.index.network.get()
                )  # workers know only the shipped one
                found = figures(list(replay(workspace, first)))
                found |= from_titles(workspace, first) if titles and not is_cold else {}
                print(json.dumps({"history": name_of(file), "cold": is_cold, **found}), flush=True)


@main.command()
@files
@keep
@tested
def evidence(files, keep, tested):
    """What is lost without each kind of evidence: cold, with one network that has seen none of the tested."""
    histories = _histories([each for each in files if name_of(each) not in tested], keep)
    names, examples = histories[0].names, training.mixed(histories)
    held_out = [history(each, keep) for each in files if name_of(each) in tested]
    for kind in ["nothing", *dict.fromkeys(name.partition(".")[0] for name in names)]:
        kept = np.array([not name.startswith(f"{kind}.") for name in names], np.float16)
        trained = training.train(names, replace(examples, evidence=examples.evidence * kept), networks=1)
        results = [
            _measured(trained, replace(each.real, evidence=each.real.evidence * kept)) / each.duplicates
            for each in held_out
        ]
        means = dict(
            zip(("recall@1", "recall@10", "area"), np.mean(results, 0).round(3).tolist(), strict=True)
        )
        print(json.dumps({"without": kind, **means}), flush=True)


@main.command()
@files
def approximation(files):
    """Exact search against the approximate search of a million reports, cold."""
    for file in files:
        for search, found in exact_and_approximate(file):
            shown = {name: found[name] for name in ("recall@1", "recall@10", "area")}
            print(json.dumps({"history": name_of(file), "search": search, **shown}), flush=True)


def _histories(files, keep):
    again = [history(each, keep, is_unspaced=True) for each in files if name_of(each) in UNSPACED]
    return [*(history(each, keep) for each in files), *again]


def _trained(files, keep):
    histories = _histories(files, keep)
    return training.train(histories[0].names, training.mixed(histories))


def _measured(trained, examples):
    """Each report that is no duplicate stands for those that were not drawn."""

    def scores(part):
        log_odds = trained.layers(trained.inputs(part.evidence))[1]
        return network.chances(np.where(part.present, log_odds, -np.inf))

    scored = np.concatenate(list(map(scores, examples.parts(500))))
    right, surest = np.take_along_axis(examples.right, np.argsort(-scored), 1), np.argsort(-scored.max(1))
    hits, read = right[surest, :SHOWN].any(1), np.where(right.any(1), 1, np.exp(examples.enrichment))[surest]
    area = (hits.cumsum() / read.cumsum())[hits].sum()
    return np.array([right[:, 0].sum(), right[:, :10].any(1).sum(), area])


main()
