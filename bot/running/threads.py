"""Runs work in the background, and stops it on SIGTERM or Ctrl-C."""

import ctypes
import logging
import os
import platform
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import Any

from bot.output.failures import report_failure

_SECONDS_TO_FINISH = 8  # Docker kills after ten
_M_ARENA_MAX = -8  # from malloc.h

log = logging.getLogger(__name__)


class Worker:
    """One thread, which does its jobs in order."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._pool = ThreadPoolExecutor(1, name)
        self._lock = threading.RLock()
        self._last: Future = Future()
        self._last.set_result(None)
        self._closed = False

    def submit(self, work: Callable[..., Any], *arguments: Any) -> Future:
        with self._lock:
            if not self._closed:
                self._last = self._pool.submit(work, *arguments)
            return self._last

    def nudge(self, work: Callable[[], Any]) -> None:
        """Submits the work unless a job is waiting already, so that many nudges make one run."""
        with self._lock:
            if self._last.running() or self._last.done():
                self.submit(self._logging, work)

    def close(self) -> Future:
        """Takes no more jobs. The future is done when the last one is."""
        with self._lock:
            self._closed = True
            self._pool.shutdown(wait=False)
            return self._last

    def _logging(self, work: Callable[[], Any]) -> None:
        try:
            work()
        except Exception as error:  # such as a full disk while noting a failure
            report_failure(self.name, error)


def share_heaps() -> None:
    """Keeps glibc from giving each thread a heap of its own, in which it would hold on to about 10 MB."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


@contextmanager
def stop_signal() -> Iterator[threading.Event]:
    stop = threading.Event()

    def on_signal(*_: object) -> None:
        # From another thread, since the signal may have come while this one held the event's lock.
        threading.Thread(target=stop.set).start()

    before = {number: signal.signal(number, on_signal) for number in (signal.SIGTERM, signal.SIGINT)}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def finish_or_exit(workers: Iterable[Worker]) -> None:
    """Waits briefly for the workers, then ends the process. Any step is safe to cut short."""
    closing = {worker.close(): worker.name for worker in workers}
    if stuck := wait(closing, _SECONDS_TO_FINISH).not_done:
        log.info("Stopped without waiting for %s, which the next start takes up", closing[stuck.pop()])
        os._exit(int(sys.exception() is not None))  # a normal exit would wait for its thread
