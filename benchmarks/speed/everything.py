"""Every command and page, on a synthetic tracker that a bot has long been watching."""

import json
import statistics
import time
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from random import Random

import requests

from benchmarks.faulty.sandbox import FaultySandbox
from benchmarks.speed.commands import checked, page_of, resident_mb, running, timed, wait_for
from benchmarks.speed.synthetic import fill, repeated
from bot.decide import Reason, Verdict
from bot.demo.run import tracker_section
from bot.ledger import Ledger, State
from bot.settings.file import load_settings
from bot.sync.notes import Backfill, Cursors
from bot.watcher import method_and_model
from bot.workspace import Workspace
from connectors.sandbox.exchange import Reply
from index.ranking import DEFAULT_QUEUE_THRESHOLD, DEFAULT_THRESHOLD, Suggestion

MOST_DECISIONS = 100_000
_PAGES = ("/queue", "/decisions", "/search", "/healthz", "/metrics")


def time_everything(history, real, queries, size, home):
    """Yields each one's name and figures. `real` is the indexed `history`."""
    reports = (replace(each, additions=()) for each in repeated(history, size))
    with FaultySandbox("bugzilla", reports) as sandbox, FaultySandbox("bugzilla", []) as chat:
        chat.answer = lambda _: Reply({})
        settings = {
            "trackers": {"main": tracker_section(sandbox)},
            "digest": {"to": [chat.url.replace("http", "json")]},
            "web": {"enabled": True, "port": 0, "public": True},
        }
        (home / "config.yaml").write_text(json.dumps(settings))
        workspace = Workspace(load_settings(home / "config.yaml"))
        records = sandbox.site.records.values()
        stored = (replace(each.report, updated=each.updated, confirmed=True) for each in records)
        fill(workspace.store, real, stored, size)
        _decide(workspace, sandbox)
        commands = (
            *("reindex", "run --once", "doctor", "status", f"status {size}", f"check {size * 9 // 16}"),
            *("check --title crash", "queue", "queue --json", "digest", "digest", f"dismiss {size} 1"),
            *("backlog --newer-than 30d", "tune", "tune"),
        )
        for command in commands:
            yield command, timed(home, *command.split())
        yield "check -", checked(home, queries)
        with running(home) as bot:
            url = page_of(bot, home)
            for path in _PAGES:
                yield path, _waits(partial(requests.get, url + path, timeout=120) for _ in range(5))
            search = partial(requests.post, f"{url}/api/search", timeout=120)
            yield "/api/search", _waits(partial(search, json={"title": each.title}) for each in queries[:50])
            began = time.monotonic()
            wait_for(bot, lambda: "in the background" not in requests.get(f"{url}/tuning", timeout=120).text)
            yield "/tuning, computed", {"seconds": round(time.monotonic() - began, 1)}
            yield "/tuning", _waits(partial(requests.get, f"{url}/tuning", timeout=120) for _ in range(5))
            yield "the bot", {"resident_mb": resident_mb(bot)}


def _decide(workspace, sandbox):
    """Draws decisions by chance: one in twelve is a comment, and one in three reaches the queue."""
    store, ledger, random, now = workspace.store, Ledger(workspace.store), Random(0), datetime.now(UTC)
    reports = store.reports.newest(MOST_DECISIONS)[::-1]
    with store.transaction():
        store.decisions.add(reports)
        for place, decision in enumerate(reversed(ledger.recent())):
            score = random.choices((DEFAULT_THRESHOLD, DEFAULT_QUEUE_THRESHOLD, 0.01), (1, 3, 8))[0]
            others = (reports[max(place - random.randrange(1, 2000), 0)] for _ in range(3))
            offers = tuple(
                Suggestion(each, score / 4**rank, each, frozenset()) for rank, each in enumerate(others)
            )
            if score >= DEFAULT_THRESHOLD:
                ledger.record(decision, State.POSTED, Verdict(offers[:1], offers=offers), now)
            else:
                ledger.record(decision, State.SILENT, Verdict((), Reason.BELOW_THRESHOLD, offers=offers), now)
    projects = {name: Backfill(done=True) for name in sandbox.projects}
    trained_for = method_and_model(workspace)
    Cursors(
        url=sandbox.url, started=now, changes=now, projects=projects, ready=True, trained_for=trained_for
    ).save(store)


def _waits(visits):
    waits = []
    for visit in visits:
        began = time.perf_counter()
        visit().raise_for_status()
        waits.append(time.perf_counter() - began)
    return {"median_ms": round(1000 * statistics.median(waits))}
