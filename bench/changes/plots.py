"""Networks in time whose communities are born, split, merge and die."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Integers: TypeAlias = NDArray[np.int64]
# Draws distinct pairs, given a generator, the nodes' groups and weights, a number of edges and the mixing.
Planted: TypeAlias = Callable[[np.random.Generator, Integers, NDArray[np.float64], int, float], Integers]
# Gives the groups from a layer on. Its arguments are a shuffle of the nodes, and the groups so far.
Event: TypeAlias = Callable[[Integers, Integers], Integers]


class Plot(NamedTuple):
    """The groups at the start, and what befalls them."""

    groups: int
    events: dict[int, Event]
    volume: float = 1  # from the middle layer on


PLOTS = {
    "birth": Plot(3, {25: lambda order, group: np.where(order < len(order) * 0.15, 3, group)}),
    "death": Plot(4, {15: lambda order, group: np.where(group == 3, order // 4 % 3, group)}),
    "split": Plot(3, {20: lambda order, group: np.where((group == 2) & (order // 3 % 3 == 0), 3, group)}),
    "birth, then merger": Plot(3, {12: lambda order, group: np.where(order < len(order) * 0.2, 3, group), 28: lambda _, group: np.where(group == 3, 0, group)}),
    "volume triples": Plot(3, {}, volume=3),
}


def draw(planted: Planted, plot: Plot, seed: int, n: int = 300, layers: int = 40, degree: float = 10, persist: float = 0) -> tuple[Integers, Integers]:
    """Returns (layer, node, node) and each layer's groups. Volume has seasons, and degrees waver."""
    rng = np.random.default_rng(seed)
    order, base = rng.permutation(n), rng.lognormal(0, 0.5, n)
    group, pairs = order % plot.groups, np.zeros((0, 2), np.int64)
    rows, groups = [], []
    for t in range(layers):
        if t in plot.events:
            group = plot.events[t](order, group)
        volume = (1 + 0.3 * np.sin(t / 2)) * (plot.volume if t >= layers // 2 else 1) * (1 - persist * (t > 0))
        new = planted(rng, group, base * rng.lognormal(0, 0.3, n), int(n * degree / 2 * volume), 0.4)
        pairs = np.unique(np.r_[pairs[rng.random(len(pairs)) < persist], new], axis=0)
        rows.append(np.column_stack([np.full(len(pairs), t), pairs]))
        groups.append(group)
    return np.vstack(rows), np.array(groups)
