"""`demo`, `sandbox`, `check` and `status`, and what all commands share."""

import json
import re
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest
import yaml

from bot.citations import cited_by
from bot.demo import SAMPLE
from bot.demo.history import split_at_now
from index.report import Report

NOW = datetime.now(UTC)


@pytest.mark.parametrize("kind", ["bugzilla", "jira"])
def test_the_demo_comments_on_the_samples_duplicates(dupbot, kind):
    comments = {line["id"]: line for line in dupbot("demo", "--tracker", kind, "--json").json_lines}
    best = {id: line["suggestions"][0]["id"] for id, line in comments.items()}
    assert best.items() >= {"155": "150", "157": "145", "162": "152"}.items()
    assert not best.keys() & {"156", "159", "161", "163", "164"}
    assert "150" in comments["155"]["body"]


def test_the_demo_tells_people_what_happened(dupbot):
    out = dupbot("demo").out
    assert '150 is "PDF export crashes on a table that spans two pages" (later confirmed' in out
    assert "the report has too little text" in out
    assert "Encryption passphrase" not in out


def test_the_demo_withholds_what_was_not_yet_known():
    day = [datetime(2020, 1, number, tzinfo=UTC) for number in range(1, 6)]
    history = [
        Report("1", day[0], "a", status="RESOLVED", resolution="FIXED", resolved=day[1]),
        Report(
            "2", day[1], "b", status="RESOLVED", resolution="DUPLICATE", resolved=day[3], duplicate_of="1"
        ),
        Report("3", day[2], "c", resolution="DUPLICATE", duplicate_of="1"),
    ]
    old, new = split_at_now(history, 1)
    assert [(each.status, each.resolution, each.duplicate_of) for each in old + new] == [
        ("RESOLVED", "FIXED", None),
        ("", "", None),
        ("", "", None),
    ]
    assert abs(new[0].created - datetime.now(UTC)) < timedelta(minutes=1)
    assert new[0].created - old[0].resolved == timedelta(days=1)


def test_the_sandbox_prints_settings_that_reach_it(dupbot, spawn, tmp_path):
    sandbox = spawn("sandbox", "--tracker", "jira", stdout=subprocess.PIPE)
    printed = "".join(iter(sandbox.stdout.readline, "    token: sandbox\n")) + "    token: sandbox\n"
    (tmp_path / "config.yaml").write_text(printed)
    assert yaml.safe_load(printed)["trackers"]["sandbox"]["email"] == "bot@example.com"
    assert dupbot("run", "--once").code == 0
    assert dupbot("check", "INKWELL-155", "--json").json["suggestions"][0]["id"] == "INKWELL-150"
    sandbox.terminate()
    assert sandbox.wait(20) == 0


def test_check_shows_the_ranking_and_posts_nothing(bugzilla):
    bugzilla.run()
    unpolled = bugzilla.copy(bugzilla.DARK)
    answer = bugzilla.dupbot("check", unpolled, "--json").json
    scores = [each["score"] for each in answer["suggestions"]]
    assert (answer["comment"], answer["suggestions"][0]["id"]) == (True, bugzilla.DARK)
    assert scores == sorted(scores, reverse=True)
    assert len(scores) == 10
    assert bugzilla.writes() == []

    cited = bugzilla.dupbot(
        "check", "--title", answer["suggestions"][0]["title"], "--description", "See bug 152"
    )
    assert "152" in cited.out
    assert "No comment: the report already cites" in cited.out


def test_check_answers_each_line_before_the_next_is_written(dupbot, spawn):
    dupbot("import", SAMPLE)
    check = spawn("check", "-", stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def ask(line):
        print(line, file=check.stdin, flush=True)
        return json.loads(check.stdout.readline())

    assert ask('{"title": "Tray icon is blurry"}')["suggestions"][0]["id"] == "108"
    assert "line 2" in ask("not JSON")["error"]
    assert "line 3" in ask("[" * 100_000)["error"]
    earlier = ask('{"id": "x", "title": "Tray icon is blurry", "created": "2026-03-05T00:00:00Z"}')
    assert (earlier["id"], [each["id"] for each in earlier["suggestions"]]) == ("x", ["101"])
    check.stdin.close()
    assert check.wait(20) == 2


def test_a_title_cannot_steer_the_terminal(bugzilla):
    bugzilla.edit(bugzilla.DARK, title="Dark theme \x1b]0;owned\x07 [bold]code[/] \u202eblocks\r:smile:")
    bugzilla.run()
    out = bugzilla.dupbot("check", "--title", "Dark theme code blocks").out
    assert "[bold]code[/] blocks :smile:" in out
    assert not set(out) & set("\x1b\x07\u202e\r")


def test_status_follows_would_be_comments_to_their_outcome(bugzilla):
    bugzilla.configure(comments={"post": False})
    right, other, wrong, _open = map(
        bugzilla.copy, (bugzilla.DARK, bugzilla.PDF, bugzilla.SPELLING, bugzilla.MASTER)
    )
    missed = bugzilla.report(
        "Offer a calendar of journal entries", "A month grid would help.", project="OTHER"
    )
    bugzilla.run()
    for id, master in ((right, bugzilla.DARK), (other, "101"), (missed, "102")):
        bugzilla.edit(id, resolution="DUPLICATE", duplicate_of=master)
    bugzilla.edit(wrong, resolution="FIXED")
    bugzilla.run()

    status = bugzilla.status()
    expected = {
        "comments": 4,
        "confirmed": 1,
        "other_duplicate": 1,
        "not_duplicate": 1,
        "open": 1,
        "missed": 1,
    }
    assert status["track_record"].items() >= (expected | {"precision": 1 / 3, "caught": 1 / 3}).items()
    assert (status["projects"]["INKWELL"]["caught"], status["projects"]["OTHER"]["precision"]) == (0.5, None)
    assert sum(week["comments"] for week in status["projects"]["INKWELL"]["weeks"].values()) == 4
    assert f"Latest duplicates missed: {missed}" in bugzilla.dupbot("status").out
    assert "triagers confirmed a suggestion" in bugzilla.dupbot("status", right).out

    bugzilla.configure(comments={"post": True})
    bugzilla.run()
    assert bugzilla.status()["track_record"] == status["track_record"]
    assert len(bugzilla.writes()) == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run"], "dupbot init URL"),
        (["status"], "there is no config.yaml"),
        (["check", "1", "--config", "absent.yaml"], "there is no absent.yaml"),
        (["check"], "give either"),
        (["demo", "absent.jsonl"], "absent.jsonl"),
        (["demo", "--new", "1000"], "only 64 reports"),
        (["nonsense"], "No such command"),
    ],
)
def test_bad_input_exits_with_2(dupbot, tmp_path, arguments, message):
    result = dupbot(*arguments)
    assert (result.code, result.out) == (2, "")
    assert message in result.err
    assert not any(tmp_path.iterdir())


def test_mistakes_that_show_only_with_a_tracker(bugzilla):
    assert bugzilla.dupbot("check", "99999").code == bugzilla.dupbot("status", "99999").code == 2
    bugzilla.configure(trackers={"second": bugzilla.section | {"api_key": "${NO_SUCH_VARIABLE}"}})
    assert "--tracker with one of main, second" in bugzilla.dupbot("check", "101").err
    assert "trackers.second.api_key: the environment variable NO_SUCH_VARIABLE" in bugzilla.run(code=2).err
    assert bugzilla.dupbot("status").code == 0


def test_a_damaged_database_exits_with_1(bugzilla):
    (bugzilla.data_dir / "main").mkdir(parents=True)
    (bugzilla.data_dir / "main" / "dupbot.sqlite").write_text("not a database" * 100)
    assert "not a database" in bugzilla.run(code=1).err


def test_the_shell_can_complete_a_command(dupbot, monkeypatch):
    for name, value in {
        "_DUPBOT_COMPLETE": "bash_complete",
        "COMP_WORDS": "dupbot rei",
        "COMP_CWORD": "1",
    }.items():
        monkeypatch.setenv(name, value)
    assert dupbot().out.split() == ["plain,reindex"]


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "bot", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "click" in loaded
    assert not loaded & {"numpy", "pydantic", "requests", "rich", "yaml", "flask"}


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("+++ This bug was initially created as a clone of Bug #12 +++", {"12"}),
        ("See https://bugs.example.com/show_bug.cgi?id=345#c2", {"345"}),
        ("Like bugs 12, 34 and 56", {"12", "34", "56"}),
        ("Same as #78 (or 123456).", {"78", "123456"}),
        ("Follows hdfs-12 and /browse/YARN-3.", {"hdfs-12", "HDFS-12", "YARN-3"}),
        ("#1 0x7f in main\n  #2 0x7e in start\nat Foo.java:12345, debug 3, version 1.20345", set()),
    ],
)
def test_citations(text, ids):
    possible = {*ids, *re.findall(r"\d+", text), *re.findall(r"\w+-\d+", text.upper())}
    assert cited_by(Report("1", NOW, "Title", text), possible) == ids
