"""Spreads long work over the cores. It takes processes, since Python's threads take turns."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import batched, chain

MOST_WORKERS = 4  # each takes about 200 MB
FEWEST_ITEMS = 1500  # fewer are done before the workers have started
_CHUNK = 32

_work: Callable[..., list] | None = None


@contextmanager
def spread[Item, Result](
    work: Callable[[tuple[Item, ...]], list[Result]], count: int
) -> Iterator[Callable[[Iterable[Item]], Iterator[Result]]]:
    """Gives a function that runs `work` on chunks of items, and yields the results in order.

    `count` is about how many items there will be in all. `work` is pickled once for each worker.
    """
    workers = min(os.process_cpu_count() or 1, MOST_WORKERS)
    if workers == 1 or count < FEWEST_ITEMS:
        yield partial(_in_chunks, partial(map, work))
        return
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start, (work,))
    try:
        yield partial(_in_chunks, partial(pool.map, _run, buffersize=8 * workers))
    finally:
        pool.shutdown(cancel_futures=True)


def is_worker() -> bool:
    """A worker has one core, so threads gain it nothing."""
    return _work is not None


def _in_chunks(run: Callable[..., Iterable[list]], items: Iterable) -> Iterator:
    return chain.from_iterable(run(batched(items, _CHUNK, strict=False)))


def _start(work: Callable[..., list]) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(items: tuple) -> list:
    assert _work
    return _work(items)
