"""The reports that a report already points to."""

import re
from collections.abc import Collection

from index.report import Report

_CITATION = re.compile(
    r"""
      (?<![a-z\d])(?P<key>[a-z][a-z\d_]{0,30}-\d+)(?!\d)                 # HDFS-123
    | (?:\b(?:bugs?|issues?|tickets?|bz|dup(?:e|licate)?\ of)\b[\s:\#-]{0,4}
        | \bbug | \bid= | bugzil\.la/
        | (?<=\S\ )\#(?!\d+\ +0x) | \(\#                                 # but not a debugger's frame number
      )(?P<number>\d+(?:(?:,\ ?|\ and\ |\ or\ )\#?\d+){0,20})\b
    | (?<![^\s(\[\#])(?P<bare>\d{5,})(?![^\s.,;:)\]])                    # too long to be there by chance
    """,
    re.IGNORECASE | re.VERBOSE,
)


def cited_by(report: Report, among: Collection[str]) -> set[str]:
    """Those of the ids that its text, its comments or its links name."""
    comments = (each.text or "" for each in report.additions if not each.attachment)
    text, ids = "\n".join((report.title, report.description, *comments)), set(report.links)
    if not any(id.rpartition("-")[2] in text for id in among):  # which spares most texts the slow pattern
        return ids.intersection(among)
    for match in _CITATION.finditer(text):
        if key := match["key"]:
            ids |= {key, key.upper()}
        else:
            ids.update(re.findall(r"\d+", match["number"] or match["bare"]))
    return ids.intersection(among)
