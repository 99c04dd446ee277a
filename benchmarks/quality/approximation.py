"""What the shortcuts of a large tracker cost, measured by shrinking their limits to a real history's size."""

from unittest.mock import patch

from benchmarks.quality.histories import indexed
from bot.evaluation.figures import figures
from bot.evaluation.replay import first_report, replay
from index import workers
from index.search import neighbours, postings

LARGE = 1_000_000
_NO_LIMIT = 10**9


def exact_and_approximate(file):
    # In one process, since workers would not see the changed limits.
    with indexed(file) as workspace, patch.object(workers, "FEWEST_ITEMS", _NO_LIMIT):
        first, shrunk = first_report(workspace), workspace.store.reports.count() / LARGE
        with patch.object(postings, "MAX_QUERY_TERMS", _NO_LIMIT):
            yield "exact", figures(list(replay(workspace, first)))
        with (
            patch.object(neighbours, "EXACT_ROWS", int(neighbours.EXACT_ROWS * shrunk)),
            patch.object(neighbours, "CELL", int(neighbours.CELL * shrunk)),
            patch.object(postings, "COMMON", int(postings.COMMON * shrunk)),
        ):
            workspace.index.rebuild()
            yield "as at a million", figures(list(replay(workspace, first)))
