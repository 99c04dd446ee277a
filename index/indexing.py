"""Keeps each stored report's entry, its terms and vectors, in step with its text."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from more_itertools import chunked

from index.embedding.cache import digests_of, embed_missing
from index.embedding.encoder import Encoder
from index.embedding.vectors import embed
from index.report import Report
from index.store.added import AddedTerms
from index.store.store import Store
from index.text.cleaning import Text, prepare
from index.text.reading import passages, sentences
from index.text.terms import KIND_SHIFT, OF_TRACE, Kind, term_id, terms_of, words_of

_PER_TRANSACTION = 128  # fewer than the workers have in hand

Admit = Callable[[Sequence[Report]], Iterable[Report]]


class Made(NamedTuple):
    """What is stored beside an unrestricted report."""

    entry: tuple[str, int, str, bytes, bytes, bytes]
    added: list[AddedTerms]


Make = Callable[[Sequence[Report]], Iterable[Made]]


def make_entries(store: Store, encoder: Encoder, reports: Sequence[Report]) -> list[Made]:
    """The slow part of adding reports. It writes nothing to the store."""
    texts = [own_text(report) for report in reports]
    embedded = vectors_of(store, encoder, [report.id for report in reports], texts)
    return [
        Made(
            (report.id, report.filed, report.project, digest, vectors, terms_of(text).tobytes()),
            list(_added_terms(report)),
        )
        for report, text, (digest, vectors) in zip(reports, texts, embedded, strict=True)
    ]


def write_entries(store: Store, make: Make, reports: Sequence[Report], admit: Admit) -> None:
    """Stores the reports with their entries, in batches that are each all or none.

    The slow work comes before each transaction, and workers go on with it meanwhile.
    """
    latest = list({report.id: report for report in reports}.values())
    making = iter(make([report for report in latest if not report.restricted]))
    for batch in chunked(latest, _PER_TRANSACTION):
        made = [next(making) for report in batch if not report.restricted]
        with store.transaction():
            admitted = {report.id: report for report in admit(batch)}
            store.reports.put(admitted.values())
            restricted = [id for id, report in admitted.items() if report.restricted]
            kept = [each for each in made if each.entry[0] in admitted]
            store.entries.put([each.entry for each in kept], without=restricted)
            store.added.put(admitted, (row for each in kept for row in each.added))


def own_text(report: Report) -> Text:
    """What its entry is made of."""
    return prepare(report.title, report.description, [report.project])


def vectors_of(
    store: Store, encoder: Encoder, ids: Sequence[str], texts: Sequence[Text]
) -> list[tuple[bytes, bytes]]:
    """A digest of what the encoder reads of each text, and its vectors. Stored ones are not made again."""
    read = ["\0".join(passages(text.title, sentences(text))) for text in texts]
    digests, known = digests_of(encoder, read, size=12), store.entries.vectors_by_digest(ids)
    embed_missing(
        digests, read, known, lambda missing: embed(encoder, [each.split("\0") for each in missing])
    )
    return [(digest, known[digest]) for digest in digests]


def _added_terms(report: Report) -> Iterator[AddedTerms]:
    for addition in report.additions:
        if addition.text:
            text = prepare("", addition.text, [report.project])
            trace = terms_of(Text("", (), trace=text.trace)) if text.trace.frames else None
            site = term_id(Kind.SITE, text.trace.sites[0]) if text.trace.sites else None
            yield AddedTerms(
                report.id,
                addition.time,
                words_of(text).tobytes(),
                None if trace is None else trace[np.isin(trace["id"] >> KIND_SHIFT, OF_TRACE)].tobytes(),
                site,
            )
