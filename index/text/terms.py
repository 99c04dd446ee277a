"""A report's terms, hashed: they depend on its own text alone, so no vocabulary has to be kept in step."""

import re
import threading
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import lru_cache
from itertools import chain, islice, pairwise

import numpy as np
import regex
import Stemmer

from index.text.cleaning import Text, without_numbers
from index.text.reading import sentences, split_identifiers
from index.text.stop_words import STOP_WORDS
from index.text.traces import Trace

MAX_TOKENS = 400
MAX_FRAMES = 25
TOP_SITE = 32  # the count of a trace's innermost site
MAX_LINES = 60
OPENING = 40  # tokens that count twice: the most telling sentences come first

TERM = np.dtype([("id", "<u4"), ("title", "u1"), ("body", "u1"), ("impact", "u1")])
KIND_SHIFT = 28


class Kind(IntEnum):
    """The top bits of a term's id."""

    WORD = 0
    NAME = 1  # an identifier, whole
    NUMBER = 2
    COPY = 3  # the title with all the text
    FRAME = 4
    SITE = 5  # one of the innermost frames that are the program's own
    EXCEPTION = 6
    MESSAGE = 7  # a word of the exception's
    PAIR = 8  # adjacent words
    TRIGRAM = 9  # of the title's letters, for typos and spacing
    LINE = 10
    TITLE = 11  # without its numbers
    BODY = 12  # likewise
    HOST = 13


_HASH = (1 << KIND_SHIFT) - 1
SEARCHABLE = Kind.EXCEPTION << KIND_SHIFT  # ids below this have postings
OF_TRACE = (Kind.FRAME, Kind.SITE, Kind.EXCEPTION, Kind.MESSAGE)

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_CODE = r"[A-Z]{2,10}-\d{3,6}\b"  # such as ORA-00942
_SPACED = rf"[\w--[_{_UNSPACED}]]"
_TOKEN = regex.compile(rf"[{_UNSPACED}]+|{_CODE}|\d+(?:\.\d+)+|{_SPACED}+(?:_+{_SPACED}+)*", regex.V1)
_ASCII_TOKEN = re.compile(rf"{_CODE}|\d+(?:\.\d+)+|[^\W_](?:\w*[^\W_])?", re.ASCII)
_UNSPACED_RUN = regex.compile(rf"[{_UNSPACED}]")
_HAN = regex.compile(r"\p{Han}")  # a character that has a meaning by itself
_DIGITS = re.compile(r"(\d+)")
_NOT_LETTERS = re.compile(r"[\W\d_]+")
_stemmer, _stemmer_lock = Stemmer.Stemmer("english"), threading.Lock()

# BM25F. Typical lengths are fixed, so that a posting never has to change when other reports do.
_TITLE_WEIGHT, _TITLE_B, _TITLE_LENGTH = 3.0, 0.5, 8
_BODY_WEIGHT, _BODY_B, _BODY_LENGTH = 0.25, 0.8, 120
_K1 = 2.0


def term_id(kind: Kind, text: str) -> int:
    return kind << KIND_SHIFT | zlib.crc32(text.encode()) >> (32 - KIND_SHIFT)


@lru_cache(1000)  # a query's lines are looked up as template, and then become terms
def line_id(line: str) -> int:
    """The same for lines that differ only in numbers, such as those of a pasted version list."""
    return term_id(Kind.LINE, _NOT_LETTERS.sub("", line.lower()))


def tokens(text: str) -> list[str]:
    return (_ASCII_TOKEN if text.isascii() else _TOKEN).findall(text)


def body_tokens(text: Text) -> list[str]:
    return list(islice(chain.from_iterable(map(tokens, sentences(text))), MAX_TOKENS))


def word_ids(words: list[str]) -> list[int]:
    with _stemmer_lock:
        return [term_id(Kind.WORD, stem) for stem in _stemmer.stemWords(words)]


@lru_cache(100_000)
def token_terms(token: str) -> tuple[int, ...]:
    """The token's words, then the token itself if it has several."""
    if _UNSPACED_RUN.match(token):
        pairs = [token[at : at + 2] for at in range(max(len(token) - 1, 1))]
        return tuple(term_id(Kind.WORD, each) for each in dict.fromkeys((*_HAN.findall(token), *pairs)))
    if token.replace(".", "").isdigit():
        return (term_id(Kind.NUMBER, token),)
    if "-" in token:
        return term_id(Kind.WORD, token.casefold()), term_id(Kind.NAME, token.casefold())
    if len(token) > 80 or len(_DIGITS.findall(token)) > 2:  # a hash or an address has no words in it
        return (term_id(Kind.NAME, token.casefold()),)
    parts = _DIGITS.sub(" ", split_identifiers(token)).casefold().split()
    *ids, whole = word_ids([*(part for part in parts if part not in STOP_WORDS), token.casefold()])
    if len(parts) > 1:
        # As a word too, so that "NameNode" meets "namenode".
        ids += [term_id(Kind.NAME, token.casefold())] + [whole] * (len(parts) == 2)
        if token[0].isupper() and token.isalpha():  # NPE, and RM for ResourceManager
            ids.append(term_id(Kind.WORD, "".join(part[0] for part in parts)))
    elif not token.isalpha() and _DIGITS.search(token):
        ids.append(term_id(Kind.NUMBER, token.casefold()))
    return tuple(ids)


def terms_of(text: Text) -> np.ndarray:
    """Sorted by id."""
    title_tokens, prose = tokens(text.title), body_tokens(text)
    in_title, opening = _terms(title_tokens), _terms(prose[:OPENING])
    rest = _terms(prose[OPENING:])
    title = Counter(chain(in_title, _pairs(in_title), _trigrams(text.title)))
    lines = {line_id(line) for line in (*text.lines, *text.alarms)[:MAX_LINES]}
    body = Counter(chain(opening, opening, rest, _pairs(opening), lines, _wholes(text)))
    body.update(_terms(_site_tokens(text.trace)))
    body.update(trace_terms(text.trace))

    ids = sorted(title.keys() | body.keys())
    terms = np.empty(len(ids), TERM)
    terms["id"] = ids
    terms["title"] = np.minimum([title.get(id, 0) for id in ids], 255)
    terms["body"] = np.minimum([body.get(id, 0) for id in ids], 255)
    title_length, body_length = len(in_title), 2 * len(opening) + len(rest)
    frequency = terms["title"] * (_TITLE_WEIGHT / (1 - _TITLE_B + _TITLE_B * title_length / _TITLE_LENGTH))
    frequency += terms["body"] * (_BODY_WEIGHT / (1 - _BODY_B + _BODY_B * body_length / _BODY_LENGTH))
    terms["impact"] = np.ceil(255 * frequency / (_K1 + frequency))
    return terms


def words_of(text: Text) -> np.ndarray:
    """Only the ids of its words, names and numbers, which is all that is kept of an addition."""
    read = tokens("\n".join((*text.lines, *text.alarms)))[:MAX_TOKENS]
    return np.array(sorted(set(_terms({*read, *_site_tokens(text.trace)}))), np.uint32)


def trace_terms(trace: Trace) -> dict[int, int]:
    """Each with a count that falls with its distance from the fault."""
    frames = {
        term_id(Kind.FRAME, frame): max(8 - at, 1) for at, frame in enumerate(trace.frames[:MAX_FRAMES])
    }
    sites = {term_id(Kind.SITE, site): TOP_SITE >> 2 * at for at, site in enumerate(trace.sites)}
    message = (
        Kind.MESSAGE << KIND_SHIFT | id & _HASH for id in _terms(tokens(without_numbers(trace.message)))
    )
    exception = [term_id(Kind.EXCEPTION, trace.exception)] if trace.exception else []
    return frames | sites | dict.fromkeys((*message, *exception), 1)


def _site_tokens(trace: Trace) -> list[str]:
    """A fix is often titled after the method at the top of the symptom's trace."""
    return [name for site in trace.sites for name in tokens(site)[-2:]]


def _wholes(text: Text) -> Iterator[int]:
    if text.title:
        yield term_id(Kind.COPY, f"{text.title} {text.whole}".casefold())
        yield term_id(Kind.TITLE, without_numbers(text.title))
    if text.whole:
        yield term_id(Kind.BODY, without_numbers(text.whole))
    yield from (term_id(Kind.HOST, host.lower()) for host in text.hosts)


def _terms(tokens: Iterable[str]) -> list[int]:
    return list(chain.from_iterable(map(token_terms, tokens)))


def _pairs(terms: list[int]) -> Iterator[int]:
    words = [term for term in terms if term >> KIND_SHIFT == Kind.WORD]
    return (
        Kind.PAIR << KIND_SHIFT | (first * 1_000_003 + second) & _HASH for first, second in pairwise(words)
    )


def _trigrams(title: str) -> Iterator[int]:
    letters = "".join(tokens(title.casefold()))[:150]
    return (term_id(Kind.TRIGRAM, letters[at : at + 3]) for at in range(len(letters) - 2))
