"""What two reports share that a person would name: a trace, an error, a function or a phrase."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher

import numpy as np
from more_itertools import split_after

from index.text.cleaning import Text, without_numbers
from index.text.frequencies import Frequencies
from index.text.reading import sentences
from index.text.stop_words import STOP_WORDS
from index.text.terms import MAX_TOKENS, token_terms, tokens

MOST_TERMS = 3
_RARE = 0.4
_LONGEST_PHRASE = 10  # words
_ERROR = re.compile(
    r"\b(?:[A-Z]\w{2,60}(?:Exception|Error)|SIG[A-Z]{3,6}|[A-Z]{2,5}-?\d{4,5}|(?:E|ERR|ERROR)_[A-Z_]{4,40})\b"
)
_FUNCTION = re.compile(
    r"(?<![^\W_])(?<![/@])(?=[A-Za-z]{2})(?:[A-Za-z]\w*(?:\.|::))?\w*(?:[a-z]{2}[A-Z][a-z]|[a-z]_[a-z]|\w(?=\(\)))(?:\w*[^\W_])?"
)
_COMPLAINT = re.compile(
    r"error|exception|fail|cannot|unable|could not|invalid|denied|not found", re.IGNORECASE
)
_EDGES = """.,;:!?()[]{}"'*`"""


@dataclass(frozen=True, slots=True)
class Resemblance:
    same_trace: bool
    terms: tuple[str, ...]  # in the new report's spelling; phrases are in quotation marks


def find_resemblance(ours: Text, theirs: Text, frequencies: Frequencies) -> Resemblance:
    """Finds what the two share. Every word is the new report's, so its readers learn nothing hidden."""

    def rarity(term: str) -> float:
        ids = np.array(_ids(term), np.uint32)
        return float(frequencies.rarity(ids).max(initial=0))

    top = [text.trace.sites for text in (ours, theirs)]
    faults = {(text.trace.exception, without_numbers(text.trace.message)) for text in (ours, theirs)}
    same_trace = len(ours.trace.frames) > 1 and bool(top[0]) and top[0] == top[1] and len(faults) == 1
    own, other = (" ".join((text.title, *sentences(text)))[: 10 * MAX_TOKENS] for text in (ours, theirs))
    errors = _shared(_ERROR, own, other)
    frames = [".".join(frame.split(".")[-2:]) for frame in top[0][:1] if frame in top[1] and not same_trace]
    # Outside the titles, a name in common is mostly part of a log or a sample that both have pasted.
    titles = f"{ours.title} {theirs.title}"
    functions = [name for name in _shared(_FUNCTION, own, other) if name in titles and rarity(name) > _RARE]
    phrases = sorted(
        (each for each in _phrases(ours, theirs) if rarity(each) > _RARE), key=lambda each: -len(_ids(each))
    )

    chosen: list[str] = []
    said: set[int] = set()
    for term in (*errors[:1], *frames, *functions[:2], *(f'"{each}"' for each in phrases)):
        if len(new := set(_ids(term)) - said) > term.startswith('"') and len(term) <= 100:
            chosen.append(term)
            said |= new
    return Resemblance(same_trace, tuple(chosen[:MOST_TERMS]))


def _shared(pattern: re.Pattern[str], own: str, other: str) -> list[str]:
    theirs = set(pattern.findall(other))
    return [name for name in dict.fromkeys(pattern.findall(own)) if name in theirs]


def _phrases(ours: Text, theirs: Text) -> Iterator[str]:
    """Runs of words that both have: two or more telling ones from a title, or four from an error's line."""
    their_title, their_text = _words(theirs.title), _words(" ".join(sentences(theirs)))
    lines = sentences(ours)[:40]
    pairs = [(ours.title, their_title, 2), (ours.title, their_text, 2)]
    pairs += [(line, their_title, 2) for line in lines]
    pairs += [(line, their_text, 4) for line in lines if _COMPLAINT.search(line)]
    for line, their_words, fewest in pairs:
        words = _words(line)
        own, other = [[_ids(word) or word.casefold() for word in each] for each in (words, their_words)]
        for start, _, size in SequenceMatcher(None, own, other, autojunk=False).get_matching_blocks():
            run = words[start : start + min(size, _LONGEST_PHRASE)]
            run = next(split_after(run, lambda word: word.endswith((".", "!", "?")) or word == "-"), [])
            telling = [at for at, word in enumerate(run) if _is_telling(word)]
            if len(telling) >= fewest:
                yield " ".join(run[telling[0] : telling[-1] + 1]).strip(_EDGES).replace('"', "'")


def _words(text: str) -> list[str]:
    return text.split(maxsplit=MAX_TOKENS)[:MAX_TOKENS]


def _is_telling(word: str) -> bool:
    bare = word.strip(_EDGES).casefold()
    return len(bare) > 1 and bare[0].isalpha() and bool(_ids(word)) and bare not in STOP_WORDS


def _ids(text: str) -> tuple[int, ...]:
    return tuple(id for token in tokens(text) for id in token_terms(token))
