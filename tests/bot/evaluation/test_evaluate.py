import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import yaml

from bot.demo.run import tracker_section
from bot.workspace import FILES
from connectors.sandbox.server import Sandbox
from index import workers
from index.embedding.encoder import load_encoder
from index.index import Index
from index.store.store import Store
from tests.invented import as_known, invented_history, write_history
from tests.places import SHARED


def rankings(dupbot, *arguments):
    result = dupbot("evaluate", *arguments, "--rankings", "out.jsonl")
    assert result.code == 0, result.err
    return {row["id"]: row for row in map(json.loads, Path("out.jsonl").read_text().splitlines())}, result.err


def scores(ranking):
    return {suggestion["id"]: suggestion["score"] for suggestion in ranking["suggestions"]}


@pytest.mark.skipif(not SHARED.exists(), reason="needs the real histories")
def test_the_figures_agree_with_the_yardstick(dupbot):
    history = SHARED / "histories" / "seamonkey.jsonl.gz"
    ours = dupbot("evaluate", history, "--rankings", "out.jsonl", "--json").json
    theirs = json.loads(subprocess.check_output([sys.executable, SHARED / "score.py", history, "out.jsonl"]))
    assert {name: ours[name] for name in theirs} == theirs
    assert ours["recall@10"] > 0.85


def test_what_is_learned_and_ranked_does_not_depend_on_the_future(dupbot, tmp_path):
    history = invented_history(500)
    whole, log = rankings(dupbot, write_history(tmp_path / "whole.jsonl", history), "--from", 450)
    assert "refitted the model" in log
    then = write_history(tmp_path / "then.jsonl", as_known(history, history[459].created))
    cut, _ = rankings(dupbot, then, "--from", 450)
    assert len(cut) == 11
    for id, ranking in cut.items():
        assert scores(ranking) == pytest.approx(scores(whole[id]), rel=1e-3)
    cold, _ = rankings(dupbot, then, "--from", 450, "--cold")
    assert scores(cold["460"]) != pytest.approx(scores(cut["460"]), rel=1e-2)


def test_duplicates_with_no_link_teach_nothing(dupbot, tmp_path):
    unlinked = [replace(report, duplicate_of=None) for report in invented_history(300)]
    result = dupbot("evaluate", write_history(tmp_path / "unlinked.jsonl", unlinked), "--from", 290)
    assert "kept the default model: 0 linked duplicates" in result.err
    assert "recall cannot be measured" in result.out


@pytest.mark.parametrize("kind", ["bugzilla", "jira"])
def test_the_live_bot_suggests_what_the_replay_does(dupbot, tmp_path, kind):
    typed = "Bug" if kind == "jira" else ""  # a Jira issue always has a type
    history = [replace(report, kind=typed) for report in invented_history(60, duplicates=0.4)]
    replayed, _ = rankings(dupbot, write_history(tmp_path / "history.jsonl", history), "--from", 50)
    assert any(ranking["comment"] and history[int(id) - 1].duplicate_of for id, ranking in replayed.items())
    with Sandbox(kind, history) as sandbox:
        settings = {"trackers": {"main": tracker_section(sandbox) | {"groups": [sandbox.projects]}}}
        (tmp_path / "config.yaml").write_text(yaml.safe_dump(settings))
        assert dupbot("run", "--once").code == 0
        indexed, _ = rankings(dupbot, "--from", sandbox.tracker_id("50"))
        for id, ranking in replayed.items():
            live = dupbot("check", sandbox.tracker_id(id), "--json").json
            expected = {
                sandbox.tracker_id(other): score for other, score in list(scores(ranking).items())[:10]
            }
            assert scores(live) == pytest.approx(expected, abs=1e-3)
            assert live["comment"] == ranking["comment"] == indexed[sandbox.tracker_id(id)]["comment"]


def test_a_link_made_in_triage_does_not_silence_the_replay(dupbot, tmp_path):
    original = invented_history(1)[0]
    copy = replace(original, id="2", created=original.created.replace(hour=23), links=("1",))
    Index(Store(tmp_path / "dupbot-data" / FILES), load_encoder()).add([original, copy])
    assert rankings(dupbot)[0]["2"]["comment"]


def test_reports_of_one_second_keep_the_files_order(dupbot, tmp_path):
    history = invented_history(8)
    tied = [replace(report, created=history[0].created) for report in reversed(history)]
    found, _ = rankings(dupbot, write_history(tmp_path / "tied.jsonl", tied))
    assert list(found) == ["4", "3", "2", "1"]
    assert scores(found["4"]).keys() == {"5", "6", "7", "8"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--from", "nothing"], "no such report"),
        (["--rankings", "nowhere/out.jsonl"], "folder does not exist"),
        (["--rankings", "history.jsonl"], "would overwrite the history"),
    ],
)
def test_a_mistake_is_named(dupbot, tmp_path, arguments, message):
    result = dupbot("evaluate", write_history(tmp_path / "history.jsonl", invented_history(4)), *arguments)
    assert (result.code, message in result.err) == (2, True)


def test_with_nothing_indexed_it_says_what_to_do(dupbot):
    result = dupbot("evaluate")
    assert (result.code, "nothing is indexed yet" in result.err) == (2, True)


def test_a_comment_is_right_only_by_what_it_lists(dupbot, tmp_path):
    """The duplicate's title is another report's, so that one is listed and its master comes second."""
    master, twin, duplicate = invented_history(3, duplicates=0)
    duplicate = replace(duplicate, title=twin.title, resolution="DUPLICATE", duplicate_of=master.id)
    file = write_history(tmp_path / "history.jsonl", [master, twin, duplicate])
    ranking = rankings(dupbot, file, "--from", 3)[0]["3"]
    assert (list(scores(ranking)), ranking["listed"]) == (["2", "1"], ["2"])
    figures = dupbot("evaluate", file, "--from", 3, "--json").json
    assert (figures["recall@3"], figures["comments"], figures["precision"], figures["caught"]) == (1, 1, 0, 0)


@pytest.mark.parametrize("indexed", [False, True])
def test_several_cores_give_the_same_results(dupbot, tmp_path, monkeypatch, indexed):
    def results():
        ranked, log = rankings(dupbot, *[file] * (not indexed), "--from", 450)
        assert "refitted the model" in log
        return ranked, dupbot("backlog", "--json").json

    dupbot("import", file := write_history(tmp_path / "history.jsonl", invented_history(500)))
    alone = results()
    assert alone[1]["groups"]
    monkeypatch.setattr(workers, "FEWEST_ITEMS", 1)
    monkeypatch.setattr(os, "process_cpu_count", lambda: 2)
    monkeypatch.setattr(Index, "_gather", None)  # in this process, and not in the workers
    assert results() == alone


@pytest.mark.parametrize("command", ["evaluate", "tune"])
def test_a_replay_and_the_live_bot_learn_nothing_from_each_other(dupbot, tmp_path, command):
    def replayed():
        return dupbot(command, "--json").json | {"ms_per_query": 0}

    dupbot("import", write_history(tmp_path / "history.jsonl", invented_history(600)))
    default = dupbot("check", "599", "--json").json
    first = replayed()
    assert dupbot("check", "599", "--json").json == default
    assert "refitted" in dupbot("reindex").out
    refitted = dupbot("check", "599", "--json").json
    assert replayed() == first
    assert dupbot("check", "599", "--json").json == refitted != default
