"""Chooses what to read first: the sentences that say what is wrong, wherever they stand."""

import re
from functools import lru_cache
from itertools import islice
from math import log1p

import regex

from index.text.cleaning import COMPLAINT, Text

PASSAGE = 270  # characters: about what the encoder's token budget covers
MOST_SENTENCES = 80

_SENTENCE_END = re.compile(r"(?<=[\w)\"'][.!?]) (?=[A-Z\"'])|(?<=[。！？])")
_SYMPTOM = re.compile(
    r"""\b(?:crash|hang|freez|fail|break|broke|throw|leak|wrong|incorrect|invalid|miss|disappear|vanish|ignor
    |stuck|empty|blank|corrupt|slow|lose|lost|unexpected|instead|should|no\ longer
    |(?:does|do|is|are|will)\ ?n[o']t|never)""",
    re.X,
)
# aName, a_name, name() or a code such as ORA-942. A pattern that starts with a set is searched fastest.
_NAME = re.compile(
    r"[A-Z_(](?:(?<=[a-z][A-Z])[a-z]|(?<=[^\W_]_)[^\W_]|(?<=\w\()\)|(?<=\b[A-Z])[A-Z]+-?\d{3})"
)
_ABOUT_PEOPLE = re.compile(r"\b(?:i|i'm|i've|my|we|our|me|you|your|thanks?|please|sorry|regards)\b")
_CODE_START = re.compile(r"(?:var|let|const|import|using|//|@)\W|<\w|\w+ ?: ?\S+,$")
_LATIN_LETTERS, _OTHER_LETTERS = regex.compile(r"\p{Latin}"), regex.compile(r"[^\P{L}\p{Latin}]")
_STEM = re.compile(r"([^\W\d_]{4,5})[^\W\d_]*")
_WORD_BOUNDARY = re.compile(r"(?=[A-Z])(?:(?<=[a-z]{2})|(?<=[A-Z])(?=.[a-z]{2}))|_")
_PACKAGE = re.compile(r"\b(?:[a-z]\w{1,20}\.){2,12}(?=[A-Z])")
_NOISE = re.compile(r"\b\d[\d:,./T-]{7,40}\b|\b0x[0-9a-fA-F]+|\b[0-9a-f]{12,}\b")
_PUNCTUATION = re.compile(r"[^\w\s,'?]+(?!\s)|[\[\](){}<>*#|=\"`;]")


@lru_cache(512)  # a batch of reports is read for its vectors, and then for its terms
def sentences(text: Text) -> list[str]:
    """The most telling first. It goes by the report alone, so that its entry never has to change."""
    prose = list(
        islice((each for line in text.lines for each in _SENTENCE_END.split(line) if each), MOST_SENTENCES)
    )
    alarms = text.alarms[: MOST_SENTENCES // 4]
    if sum(map(len, prose)) + len(text.title) <= PASSAGE:
        return [*sorted(prose, key=_is_code), *alarms]
    title = set(_STEM.findall(text.title.lower()))
    weights = {each: _weight(each, title) - 0.5 * log1p(at) for at, each in reversed(list(enumerate(prose)))}
    weights |= {each: _weight(each, title) - 1.5 - 0.5 * log1p(at) for at, each in enumerate(alarms)}
    return sorted(dict.fromkeys((*prose, *alarms)), key=lambda each: -weights[each])


def passages(title: str, read: list[str]) -> tuple[str, str]:
    """What the encoder reads: the title, and the title with the first sentences."""
    gist = _plain(f"{title}. {' '.join(read)}" if read else title)
    cut = gist.rfind(" ", 0, PASSAGE) if len(gist) > PASSAGE + 20 else len(gist)
    return _plain(title), gist[: cut if cut > PASSAGE // 2 else PASSAGE]


def split_identifiers(text: str) -> str:
    return _WORD_BOUNDARY.sub(" ", text)


def _weight(sentence: str, title: set[str]) -> float:
    """What speaks of a fault or names something counts for it, and what speaks of people against."""
    if _is_code(sentence):
        return -2
    start = sentence[:300]
    lower = start.lower()
    weight = 0.3 * min(len(title.intersection(_STEM.findall(lower))), 3)
    is_fault = _SYMPTOM.search(lower) or COMPLAINT.search(start)
    weight += 1 if is_fault else -0.7 * bool(_ABOUT_PEOPLE.search(lower))
    return weight + 0.5 * bool(_NAME.search(start))


def _is_code(sentence: str) -> bool:
    return sentence.endswith((";", "{", "}")) or _CODE_START.match(sentence) is not None


def _plain(text: str) -> str:
    """Drops package names, times and brackets, so that no token is spent on them."""
    text = _NOISE.sub(" ", _PACKAGE.sub("", text[: 4 * PASSAGE]))
    return " ".join(_PUNCTUATION.sub(" ", split_identifiers(text)).split())


def reads_as_latin(text: Text) -> bool:
    """Whether the encoder's passage is mostly in Latin letters."""
    read = sentences(text)
    return all(map(str.isascii, (text.title, *read))) or is_latin(passages(text.title, read)[1])


def is_latin(text: str) -> bool:
    """Whether most of its letters are, which is all that an English encoder can read."""
    return text.isascii() or len(_OTHER_LETTERS.findall(text)) * 2 < len(_LATIN_LETTERS.findall(text))
