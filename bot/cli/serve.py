"""Runs the service, and its web page, until a signal stops them."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path

from bot.running.service import Service
from bot.running.threads import share_heaps, stop_signal
from bot.settings.root import Settings


def serve(
    settings: Settings, cache: Path | None = None, reload: Callable[[], Settings | None] = lambda: None
) -> None:
    share_heaps()
    with stop_signal() as stop, closing(Service(settings, cache)) as service, ExitStack() as stack:
        if settings.web.enabled:
            from bot.web.server import serving

            stack.enter_context(serving(service))
        service.run(stop, reload)
