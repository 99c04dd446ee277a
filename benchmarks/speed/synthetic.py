"""A tracker of any size, made from real entries. Good for timing, and useless for judging quality."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
from more_itertools import chunked

from index.embedding.cache import shared_cache
from index.embedding.encoder import load_encoder
from index.embedding.vectors import to_bytes, to_floats, unpack
from index.index import MADE_BY, Index
from index.store.store import Store
from index.text.terms import KIND_SHIFT, TERM

BETWEEN_REPORTS = timedelta(minutes=4)  # two million in fifteen years
_NEW_TERMS = 0.03  # the share of terms replaced, so that the vocabulary keeps growing


def repeated(real, size):
    """The real history over and over, ending now. Quick to make. Only its last round has comments."""
    start = datetime.now(UTC).replace(microsecond=0) - size * BETWEEN_REPORTS
    places = {report.id: place for place, report in enumerate(real)}
    for number in range(1, size + 1):
        report = real[place := (number - size - 1) % len(real)]
        created, master = (
            start + number * BETWEEN_REPORTS,
            places.get(report.duplicate_of, place) - place + number,
        )
        shift, is_closed = created - report.created, report.resolution and number < size - 1000
        additions = report.additions if number > size - len(real) else ()
        yield replace(
            report,
            id=str(number),
            serial=number,
            created=created,
            updated=None,
            resolution=report.resolution if is_closed else "",
            status=report.status if is_closed else "",
            resolved=created + timedelta(days=2) if is_closed else None,
            duplicate_of=str(master) if is_closed and 0 < master < number else None,
            additions=tuple(each._replace(time=each.time + shift.total_seconds()) for each in additions),
        )


def fill(store, real, reports, size):
    """Stores what `repeated` made of the indexed store `real`. Nothing is embedded.

    Each entry is its source's, with a few new terms, and with some of another's vector mixed in.
    """
    numbers = np.random.default_rng(size)
    entries = [each for batch in real.entries.in_filing_order() for each in batch]
    ids = (each.id for each in real.reports.in_filing_order())
    digests = {vectors: digest for digest, vectors in real.entries.vectors_by_digest(ids).items()}

    def terms(entry):
        terms = np.frombuffer(entry.terms, TERM).copy()
        new = np.flatnonzero(numbers.random(len(terms)) < _NEW_TERMS)
        coined = (numbers.pareto(0.15, len(new)) * 2654435761 % 2**KIND_SHIFT).astype(np.uint32)
        terms["id"][new] = terms["id"][new] >> KIND_SHIFT << KIND_SHIFT | coined
        return terms[np.unique(terms["id"], return_index=True)[1]].tobytes()

    store.skip_flushing()
    store.set_note(MADE_BY, real.note(MADE_BY))
    for batch in chunked(reports, 5000):
        sources = [entries[(each.serial - size - 1) % len(entries)] for each in batch]
        others = [entries[at] for at in numbers.integers(len(entries), size=len(batch))]
        ours, theirs = (to_floats(unpack([each.vectors for each in side])) for side in (sources, others))
        rows = (
            (each.id, each.filed, each.project, digests[entry.vectors], vectors.tobytes(), terms(entry))
            for each, entry, vectors in zip(batch, sources, to_bytes(ours + 0.3 * theirs), strict=True)
        )
        with store.transaction():
            store.reports.put(batch)
            store.entries.put(list(rows), without=())


def indexed(history, folder):
    """The store that `fill` draws on. It is kept, since it has to be embedded."""
    index = Index(Store(folder), load_encoder(), shared_cache())
    if index.store.reports.count() != len(history):
        with index.adding_many(len(history)):
            index.add(history)
    return index.store
