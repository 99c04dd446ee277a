"""What the shortcuts of a large tracker cost, measured by shrinking their limits to a real history's size."""

from dataclasses import replace
from unittest.mock import patch

from benchmarks.quality.histories import indexed
from bot.evaluation.figures import figures
from bot.evaluation.replay import LabelledSuggestion, first_report, replay
from index.search import neighbours, postings
from index.store.labels import Labels

LARGE = 1_000_000
_STEP = 1000  # reports between rebuilds, each of which moves the oldest into the archive
_NO_LIMIT = 10**9


def exact_and_approximate(file):
    with indexed(file) as workspace:
        store, index = workspace.store, workspace.index
        first, labels, shrunk = first_report(workspace), Labels(store), store.reports.count() / LARGE
        with patch.object(postings, "MAX_QUERY_TERMS", _NO_LIMIT):
            exact = list(replay(workspace, first))
        yield "exact", figures(exact)

        newer, rankings = (
            [report for report in store.reports.in_filing_order() if report.filed >= first.filed],
            [],
        )
        index.remove(report.id for report in newer)
        with (
            patch.object(neighbours, "EXACT_ROWS", int(neighbours.EXACT_ROWS * shrunk)),
            patch.object(neighbours, "CELL", int(neighbours.CELL * shrunk)),
            patch.object(postings, "COMMON", int(postings.COMMON * shrunk)),
        ):
            for start in range(0, len(newer), _STEP):
                index.add(batch := newer[start : start + _STEP])
                index.rebuild()
                rankings += [
                    tuple(
                        LabelledSuggestion(s.report.id, s.score, labels.same(r.id, s.report.id))
                        for s in workspace.rank(r)
                    )
                    for r in batch
                ]
        rows = [
            replace(
                row, ranking=ranking, first_right=labels.first_right(row.id, (each.id for each in ranking))
            )
            for row, ranking in zip(exact, rankings, strict=True)
        ]
        yield "as at a million", figures(rows)
