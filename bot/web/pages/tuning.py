"""Moving a threshold along the curves of a replay."""

from flask import Blueprint, abort, redirect, render_template, request
from werkzeug.wrappers import Response

from bot.evaluation.curve import Curve
from bot.evaluation.kept import MOST_REPORTS, settings_basis, tuning_replay
from bot.evaluation.replay import LabelledSuggestion
from bot.evaluation.scratch import from_store
from bot.evaluation.tuning import DEFAULT_PRECISION, Goal, Tuning, own_thresholds, settings_yaml
from bot.queries.disclosure import Unconfirmed
from bot.settings.values import parse_share
from bot.watcher import Watcher
from bot.web.chart import chart_of
from bot.web.jobs import Job
from bot.web.state import chosen_project, chosen_watcher, projects_of, visible, web_state
from index.report import Report

_EXAMPLES_EACH_SIDE = 4
_LOWEST = 0.01  # where the curves start

routes = Blueprint("tuning", __name__)


@routes.route("/tuning", methods=["GET", "POST"])
def page() -> Response | str:
    watcher = chosen_watcher()
    workspace, project = watcher.workspace, chosen_project(watcher, request.args.get("project", ""))
    job = web_state().jobs.of(watcher, _replay, settings_basis(workspace), again=request.method == "POST")
    if request.method == "POST":
        return redirect(request.full_path.rstrip("?"), 303)
    if not job or job.result is None:
        return render_template("tuning.html", job=job)
    tuning: Tuning = job.result
    matching, own = workspace.rules.matching, own_thresholds(workspace.rules.matching)
    curve = tuning.projects.get(project, Curve([])) if project and tuning.projects else tuning.overall
    curve = curve if project else curve.keeping(own)
    present = matching.of_project(project).effective_threshold
    threshold = round(_share("threshold", present), 4) or _LOWEST
    goal = Goal(_share("precision", DEFAULT_PRECISION))
    overall, own = (matching.threshold, own | {project: threshold}) if project else (threshold, own)
    return render_template(
        "tuning.html",
        job=job,
        curve=curve,
        chart=chart_of(curve, at_least=max(present, threshold)),
        point=curve.at(threshold),
        project=project,
        choices=[name for name in sorted(tuning.projects) if name in projects_of(watcher)],
        apart=[] if project else [name for name in own if name in projects_of(watcher)],
        present=present,
        goal=goal,
        advice=goal.advice(curve),
        examples=_examples(curve, threshold),
        yaml=settings_yaml(workspace.settings, workspace.name, matching.method, overall, own),
    )


def _share(name: str, default: float) -> float:
    try:
        return parse_share(request.args.get(name) or default)
    except ValueError as error:
        abort(400, f"The {name} {error}.")


def _examples(curve: Curve, threshold: float) -> list[tuple[Report, Report, LabelledSuggestion]] | None:
    """None while the tracker cannot confirm that they are public."""
    near = curve.near(threshold, _EXAMPLES_EACH_SIDE)
    try:
        public = visible({id for row in near for id in (row.id, row.offers[0].id)})
    except Unconfirmed:
        return None
    return [
        (public[row.id], public[row.offers[0].id], row.offers[0])
        for row in near
        if public.keys() >= {row.id, row.offers[0].id}
    ]


def _replay(watcher: Watcher, job: Job) -> Tuning:
    rows = []
    if count := watcher.workspace.store.reports.count():
        job.total = min(count - count // 2, MOST_REPORTS)
        with from_store(watcher.workspace.settings, watcher.name, only_ranks=True) as workspace:
            for row in tuning_replay(workspace, watcher.workspace.store):
                rows.append(row)
                job.advance(1)
    return Tuning(rows, Goal())
