"""Mends a word that no earlier report has: it may be one slip away from one that some do, or unfinished."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from string import ascii_lowercase

import numpy as np

from index.text.cleaning import Text
from index.text.reading import PASSAGE, sentences
from index.text.stop_words import STOP_WORDS
from index.text.terms import word_ids

_WORD = re.compile(r"(?<![\w./@-])[A-Za-z][a-z]{4,14}(?![\w/(-]|\.\w)")
_MOST_TRIED = 6
_STRAYS = 1  # so many reports may have a word's beginning by chance

Holders = Callable[[np.ndarray], np.ndarray]  # how many earlier reports have each term


def corrected(text: Text, holders: Holders) -> Text:
    opening = " ".join((text.title, *sentences(text)[:10]))[: 2 * PASSAGE]
    words = list(dict.fromkeys(word for word in _WORD.findall(opening.lower()) if word not in STOP_WORDS))
    unknown = [word for word, count in zip(words, _counts(words, holders), strict=True) if not count]
    if not (meant := {word: fix for word in unknown[:_MOST_TRIED] if (fix := _meant(word, holders))}):
        return text

    def fixed(line: str) -> str:
        return _WORD.sub(lambda found: meant.get(found[0].lower(), found[0]), line)

    return replace(text, title=fixed(text.title), lines=tuple(map(fixed, text.lines)))


def unfinished_word(title: str, holders: Holders) -> str:
    """Its last word if no report has that one, and else nothing."""
    last = re.search(r"\b[^\W\d_]{2,40}\Z", title[-50:])
    is_word = not last or last[0].lower() in STOP_WORDS or _counts([last[0].lower()], holders)[0] > _STRAYS
    return "" if is_word or not last else last[0]


def completion(start: str, titles: Iterable[str]) -> str:
    """The first word in `titles` that starts so, if any does."""
    word = re.compile(rf"\b{re.escape(start)}\w*", re.IGNORECASE)
    return next((found[0] for found in map(word.search, titles) if found), "")


def _meant(word: str, holders: Holders) -> str | None:
    """Tries a letter more, a letter less, and two swapped. The ends stay, or it would be another word."""
    slips = []
    for at in range(1, len(word) - 1):
        head, tail = word[:at], word[at:]
        slips += [head + letter + tail for letter in ascii_lowercase]
        slips += [head + tail[1] + tail[0] + tail[2:], *[head + tail[1:]] * (len(word) > 6)]
    counts = _counts(slips, holders)
    return slips[counts.argmax()] if counts.max() else None


def _counts(words: list[str], holders: Holders) -> np.ndarray:
    return holders(np.array(word_ids(words), np.uint32))
