"""Refits the default network to one tracker, if its own recent duplicates show that this helps."""

import numpy as np

from index.learning.examples import Examples
from index.learning.fitting import fit, losses
from index.learning.network import Network, default_network
from index.store.store import Store

FEWEST_DUPLICATES = 40
MOST_DUPLICATES = 1500  # the newest: more would take longer and teach little
_HELD_BACK = 0.25


def refit(examples: Examples) -> tuple[Network | None, str]:
    """Returns the refitted network, or None if the default is better, and a sentence that says why."""
    split = round(len(examples) * (1 - _HELD_BACK))
    older, recent = examples[:split], examples[split:]
    if min(older.duplicates, 4 * recent.duplicates) < FEWEST_DUPLICATES / 2:
        return None, "kept the default model: too few linked duplicates to train on and to check against"
    default, own = (losses(network, recent).mean() for network in (default_network(), _adapted(older)))
    result = (
        f"on the {len(recent):,} newest examples, a loss of {own:.3f} against the default's {default:.3f}"
    )
    if not own < default:  # a loss that is no number loses too
        return None, f"kept the default model: a refit had, {result}"
    return _adapted(examples), f"refitted the model on {examples.duplicates:,} duplicates: {result}"


def _adapted(examples: Examples) -> Network:
    steps = min(examples.duplicates, 600)  # few examples move it little
    return fit(default_network(), examples, np.random.default_rng(0), steps, rate=4e-4, decay=15)


class StoredNetwork:
    """The network in use for a store. It holds only for the encoder that it was fitted with."""

    def __init__(self, store: Store, encoder: str) -> None:
        self._store, self._note = store, f"model for {encoder}"
        self._parsed: tuple[str, Network] | None = None

    def get(self) -> Network:
        if not (text := self._store.note(self._note)):
            return default_network()
        if not self._parsed or self._parsed[0] != text:
            self._parsed = text, Network.from_json(text)
        network = self._parsed[1]
        sound = all(np.isfinite(weights).all() for weights in network.weights.values())
        return network if sound and network.names == default_network().names else default_network()

    def set(self, network: Network | None) -> None:
        self._store.set_note(self._note, network.to_json() if network else None)


class TrialNetwork:
    """A network that is kept only in memory, so that a replay can learn beside the live bot."""

    def __init__(self) -> None:
        self._network: Network | None = None

    def get(self) -> Network:
        return self._network or default_network()

    def set(self, network: Network | None) -> None:
        self._network = network and Network.from_json(network.to_json())  # rounded, as a stored one is
