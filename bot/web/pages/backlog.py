"""The queue for older reports."""

from flask import Blueprint, redirect, render_template, request
from werkzeug.wrappers import Response

from bot.triage.backlog import open_reports, rank_open_reports
from bot.triage.queue import Filter, Offered, standing
from bot.watcher import Watcher
from bot.web import cards
from bot.web.jobs import Job
from bot.web.state import chosen_watcher, web_state
from bot.workspace import Workspace

routes = Blueprint("backlog", __name__)


@routes.route("/backlog", methods=["GET", "POST"])
def page() -> Response | str:
    watcher = chosen_watcher()
    if "answer" in request.form:
        return cards.answer(watcher)
    rules, tracker = watcher.workspace.rules, watcher.workspace.tracker_settings
    job = web_state().jobs.of(
        watcher, _find, (rules.matching, rules.skip, tracker), again=request.method == "POST"
    )
    if request.method == "POST":
        return redirect(request.full_path.rstrip("?"), 303)
    if not job or job.result is None:
        return render_template("backlog.html", job=job)
    return render_template(
        "backlog.html", job=job, **cards.cards(watcher, standing(watcher.workspace, job.result))
    )


def _find(watcher: Watcher, job: Job) -> Offered:
    workspace = Workspace(watcher.workspace.settings, watcher.name)
    job.total = len(ids := open_reports(workspace, Filter()))
    return rank_open_reports(workspace, job.advance, ids)
