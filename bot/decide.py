"""Whether a report gets a comment, and with which suggestions. Every silence has a reason."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from bot.citations import cited_by
from bot.settings.root import Rules
from index.ranking import Suggestion
from index.report import Report


class Reason(StrEnum):
    RESTRICTED = "restricted"
    SKIP_RULE = "skip_rule"
    TOO_THIN = "too_thin"
    NOTHING_SIMILAR = "nothing_similar"
    BELOW_THRESHOLD = "below_threshold"
    ALREADY_CITED = "already_cited"
    # The rest depend on the moment, so only the running bot gives them.
    TOO_OLD = "too_old"
    RESOLVED = "resolved"
    GONE = "gone"
    EXPIRED = "expired"
    REFUSED = "refused"
    ERROR = "error"

    @property
    def sentence(self) -> str:
        return _SENTENCES[self]


_SENTENCES = {
    Reason.RESTRICTED: "the report is restricted",
    Reason.SKIP_RULE: "a skip rule applies",
    Reason.TOO_THIN: "the report has too little text",
    Reason.NOTHING_SIMILAR: "no earlier report resembles it",
    Reason.BELOW_THRESHOLD: "no earlier report reaches the threshold",
    Reason.ALREADY_CITED: "the report already cites or links to what was found",
    Reason.TOO_OLD: "the report was older than comments.max_age when the bot saw it",
    Reason.RESOLVED: "the report had been resolved or linked as a duplicate",
    Reason.GONE: "the report was deleted, hidden or moved out of the watched projects",
    Reason.EXPIRED: "its comment was held up until the report was older than comments.max_age",
    Reason.REFUSED: "the tracker refused the comment, which is tried again within comments.max_age",
    Reason.ERROR: "the bot failed on this report",
}


@dataclass(frozen=True, slots=True)
class Verdict:
    suggestions: tuple[Suggestion, ...] = ()  # what the comment lists
    reason: Reason | None = None  # why there is none
    detail: str = ""  # never any report's text
    offers: tuple[Suggestion, ...] = ()  # what it would list at a threshold of 0; the queue draws on these

    @property
    def comment(self) -> bool:
        return self.reason is None

    @property
    def ids(self) -> str:
        return ", ".join(each.report.id for each in self.suggestions)

    @property
    def explanation(self) -> str:
        return explained(self.reason, self.detail) if self.reason else ""


def explained(reason: Reason, detail: str) -> str:
    return f"{reason.sentence} ({detail})" if detail else reason.sentence


def decide(report: Report, ranking: Sequence[Suggestion], rules: Rules, too_thin: bool) -> Verdict:
    """Picks the suggestions for a comment, or the reason for silence.

    It ignores the report's own outcome, so that a replay decides as the bot did when the report was filed.
    """
    if report.restricted and rules.skip.restricted:
        return Verdict(reason=Reason.RESTRICTED)
    if rule := rules.skip.rule_against(report):
        return Verdict(reason=Reason.SKIP_RULE, detail=rule)
    if too_thin:
        return Verdict(reason=Reason.TOO_THIN)
    if not ranking:
        return Verdict(reason=Reason.NOTHING_SIMILAR)
    matching = rules.matching.of_project(report.project)
    threshold = matching.effective_threshold
    ranked = {id for each in ranking for id in (*each.group, each.report.id, each.matched.id)}
    known = cited_by(report, ranked) | {report.id}
    offers = tuple(each for each in ranking if not _is_known(each, report, known))[: matching.max_suggestions]
    if listed := tuple(each for each in offers if reaches(each.score, threshold)):
        return Verdict(listed, offers=offers)
    best = max(ranking, key=lambda each: each.score)
    if reaches(best.score, threshold):
        return Verdict(reason=Reason.ALREADY_CITED, offers=offers)
    score, needed = matching.spell_score(best.score), matching.spell_threshold(threshold)
    return Verdict(
        (), Reason.BELOW_THRESHOLD, f"closest is {best.report.id} at {score}, needed {needed}", offers
    )


def reaches(score: Any, threshold: Any) -> Any:
    """Whether a score is high enough to be listed. Takes numbers, or arrays of them."""
    return score >= threshold


def _is_known(suggestion: Suggestion, report: Report, known: set[str]) -> bool:
    members = (suggestion.report, suggestion.matched)
    return not known.isdisjoint(suggestion.group) or any(
        member.id in known or report.id in member.links for member in members
    )
