"""Whether a tracker's reports are in a language that the default encoder cannot read."""

from bot.workspace import Workspace
from index.text.reading import is_latin
from index.text.stop_words import STOP_WORDS

_SAMPLE, _FEWEST = 200, 10
_MOST_FOREIGN = 0.1
_JUDGED_WORDS = 15  # English prose of that length has some of its commonest words
_AMBIGUOUS = frozenset("a am an as d do e g i in ll m me my no on once re s so t us ve was will".split())  # noqa: SIM905


def language_advice(workspace: Workspace) -> str:
    """Empty if there is none to give, or if the settings name a model."""
    texts = [
        f"{each.title} {each.description[:300]}"
        for each in workspace.store.reports.newest(_SAMPLE)
        if each.title
    ]
    foreign = sum(map(_is_foreign, texts))
    if workspace.rules.matching.model or len(texts) < _FEWEST or foreign <= _MOST_FOREIGN * len(texts):
        return ""
    return (
        f"{foreign} of the last {len(texts)} reports are not in English, which is all that the default model "
        "reads. A multilingual one finds more of their duplicates: see docs/quality.md#other-languages"
    )


def _is_foreign(text: str) -> bool:
    words = [word for word in text.lower().split() if word.isalpha()]
    return not is_latin(text) or (len(words) >= _JUDGED_WORDS and (STOP_WORDS - _AMBIGUOUS).isdisjoint(words))
