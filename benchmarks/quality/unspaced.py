"""A history written like Chinese: a word becomes two characters, with no spaces.

No real history is in such a script, and the network has to learn how far its terms overlap there.
"""

import re
import zlib
from dataclasses import replace

from index.text.cleaning import prepare
from index.text.reading import sentences
from index.text.stop_words import STOP_WORDS
from index.text.terms import word_ids

_FIRST, _CHARACTERS = 0x4E00, 1500


def unspaced(report):
    said = " ".join(sentences(prepare(report.title, report.description))[:4])
    return replace(report, title=_written(report.title), description=_written(said), additions=())


def _written(text):
    return re.sub(r"[A-Za-z]+ ?", _characters, text)


def _characters(found):
    word = found[0].strip()
    if word[1:] != word[1:].lower():  # identifiers and abbreviations stay
        return word
    (id,) = word_ids([word.lower()])
    # Squared, so that some characters are common.
    places = [int((zlib.crc32(f"{id}{at}".encode()) / 2**32) ** 2 * _CHARACTERS) for at in "ab"]
    return "".join(chr(_FIRST + place) for place in places[: 1 if word.lower() in STOP_WORDS else 2])
