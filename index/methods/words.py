"""The thesis's preprocessing: no title tags or stack traces, then tokens, stop words and Porter's stems."""

import hashlib
import re
import threading
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import Stemmer

from index.text.cleaning import prepare
from index.text.stop_words import STOP_WORDS
from index.text.terms import tokens

_TAGS = re.compile(r"^(?:\[[^\]]{0,40}\]\s*)+(?=\w)")
_stemmer, _stemmer_lock = Stemmer.Stemmer("porter"), threading.Lock()


class Words(NamedTuple):
    """Hashed stems in their order, so that no fitted vocabulary holds a word of any report."""

    title: np.ndarray
    description: np.ndarray

    @property
    def all(self) -> np.ndarray:
        return np.concatenate(self)


def words_of(title: str, description: str) -> Words:
    text = prepare(_TAGS.sub("", title), description)
    return Words(_stems(text.title), _stems("\n".join(text.lines + text.alarms)))


def pairs_of(words: np.ndarray) -> np.ndarray:
    """A hash for each two adjacent words."""
    return words[:-1] * 1_000_003 + words[1:]


def _stems(text: str) -> np.ndarray:
    return np.array([_stem(word) for word in tokens(text.lower()) if word not in STOP_WORDS], np.int64)


@lru_cache(200_000)
def _stem(word: str) -> int:
    with _stemmer_lock:
        stem = _stemmer.stemWord(word)
    return int.from_bytes(hashlib.blake2b(stem.encode(), digest_size=8).digest(), signed=True)
