"""Measures `tenmix changes` on series with a known answer, and races it against leidenalg. Prints tables in Markdown.

    PYTHON bench/changes/race.py --tenmix PROGRAM found alarms peer speed

PYTHON needs numpy, scipy, pandas, igraph and leidenalg. All take one thread, and times leave out the reading.
"""

import argparse
import importlib
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import igraph
import leidenalg
import numpy as np
import pandas as pd
from plots import PLOTS, Integers, Planted, draw
from scipy.optimize import linear_sum_assignment

Design = Callable[..., tuple[Integers, Integers]]
COUPLINGS = (0.1, 0.3, 1, 3)  # over the number of nodes, with which the best one falls


class Answer(NamedTuple):
    """What a method found. Communities has a row for each layer, and -1 for a node that it left out."""

    communities: Integers
    seconds: float
    changes: tuple[int, ...] = ()


def misclustered(found: Integers, truth: Integers) -> float:
    """The share of nodes over all layers, with one matching of labels for all."""
    table = np.zeros((truth.max() + 1, found.max() + 2))
    np.add.at(table, (truth, found + 1), 1)
    rows, columns = linear_sum_assignment(-table[:, 1:])
    return float(1 - table[:, 1:][rows, columns].sum() / truth.size)


def movers_f1(found: set[int], truth: Integers) -> float:
    true = set(np.flatnonzero((truth != truth[0]).any(axis=0)))
    return 2 * len(true & found) / (len(true) + len(found))


def leiden(edges: Integers, shape: tuple[int, ...], coupling: float) -> Answer:
    layers, n = shape
    graphs = [igraph.Graph(n, edges[edges[:, 0] == t, 1:], vertex_attrs={"id": list(range(n))}) for t in range(layers)]
    began = time.process_time()
    found, _ = leidenalg.find_partition_temporal(graphs, leidenalg.ModularityVertexPartition, interslice_weight=coupling, seed=1)
    return Answer(np.array(found), time.process_time() - began)


def row(*cells: str | int) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells: str) -> None:
    print()
    row(*cells)
    print("|" + "---|" * len(cells))


class Race(NamedTuple):
    program: str
    folder: Path
    draws: int
    series: Design
    planted: Planted

    def tenmix(self, edges: Integers, shape: tuple[int, ...]) -> Answer:
        data, out = self.folder / "edges.csv", self.folder / "out"
        pd.DataFrame(edges, columns=["layer", "source", "target"]).to_csv(data, index=False)
        flags = "--json", "--quiet", "--no-report", "--threads", "1"
        printed = subprocess.run([self.program, "changes", data, "--out", out, *flags], capture_output=True, check=True)
        paths, communities = pd.read_csv(out / "trajectories.csv").dropna(), np.full(shape, -1)
        communities[paths.layer, paths.node] = paths.community - 1
        return Answer(communities, json.loads(printed.stdout)["seconds"]["fit"], tuple(pd.read_csv(out / "changes.csv").layer))

    def movers(self) -> set[int]:
        """Those of the last answer."""
        return set(pd.read_csv(self.folder / "out" / "moves.csv").node)

    def sizes(self) -> Iterator[tuple[str, Design]]:
        for n, k, degree in (100, 2, 10), (300, 3, 10), (1000, 8, 10), (300, 3, 4):
            yield f"{n:,} nodes in {k}, degree {degree}", partial(self.series, n=n, k=k, degree=degree)

    def found(self) -> None:
        header("Series", "Changes found", "Movers' F1", "Changes found, edges persist", "Movers' F1, edges persist")
        designs: list[tuple[str, Design, list[int]]] = [(name, partial(design, loosen=13, move=27), [13, 27]) for name, design in self.sizes()]
        designs += [(name, partial(draw, self.planted, plot), sorted(plot.events)) for name, plot in PLOTS.items() if plot.events]
        for name, design, changes in designs:
            cells = []
            for persist in 0, 0.6:
                right, scores = 0, []
                for seed in range(self.draws):
                    edges, truth = design(seed, persist=persist)
                    found = self.tenmix(edges, truth.shape).changes
                    right += len(found) == len(changes) and all(abs(a - b) <= 1 for a, b in zip(found, changes, strict=True))
                    scores.append(movers_f1(self.movers(), truth))
                cells += [f"{right / self.draws:.0%}", f"{np.mean(scores):.2f}"]
            row(name, *cells)

    def alarms(self) -> None:
        header("Series with no change", "False alarms", "Edges persist")
        designs: list[tuple[str, Design]] = [*self.sizes(), ("volume triples", partial(draw, self.planted, PLOTS["volume triples"]))]
        for name, design in designs:
            cells = []
            for persist in 0, 0.6:
                draws = (design(seed, persist=persist) for seed in range(self.draws))
                cells.append(f"{np.mean([bool(self.tenmix(edges, truth.shape).changes) for edges, truth in draws]):.0%}")
            row(name, *cells)

    def peer(self) -> None:
        header("Nodes", "Edges persist", "tenmix", "leidenalg", "Its best coupling")
        for n, persist in (100, 0), (300, 0), (300, 0.6), (1000, 0):
            ours, theirs = [], []
            for seed in range(max(1, self.draws * 50 // n // 2)):
                edges, truth = self.series(seed, n=n, degree=4, loosen=13, move=27, persist=persist)
                ours.append(misclustered(self.tenmix(edges, truth.shape).communities, truth))
                theirs.append([misclustered(leiden(edges, truth.shape, coupling / n).communities, truth) for coupling in COUPLINGS])
            means = np.mean(theirs, axis=0)
            row(f"{n:,}", "yes" if persist else "no", f"{np.mean(ours):.4f}", f"{means.min():.4f}", f"{COUPLINGS[means.argmin()] / n:.2g}")

    def speed(self) -> None:
        header("Nodes", "Layers", "Edges", "tenmix, s", "leidenalg, s", "Ratio")
        for n, layers, raced in (300, 40, True), (300, 100, True), (300, 1000, False), (3000, 100, False):  # the peer's time is far from linear
            edges, truth = self.series(0, n=n, layers=layers, loosen=layers // 3, move=2 * layers // 3)
            ours, theirs = self.tenmix(edges, truth.shape).seconds, leiden(edges, truth.shape, 1 / n).seconds if raced else 0
            row(f"{n:,}", f"{layers:,}", f"{len(edges):,}", f"{ours:.2g}", f"{theirs:.2g}" if raced else "", f"{theirs / ours:.0f}" if raced else "")


def main() -> None:
    tables = {"found": Race.found, "alarms": Race.alarms, "peer": Race.peer, "speed": Race.speed}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tables", nargs="+", choices=list(tables))
    parser.add_argument("--tenmix", default="tenmix", help="the program")
    parser.add_argument("--shared", default="../shared", help="the folder with sketches/designs.py")
    parser.add_argument("--draws", type=int, default=40)
    args = parser.parse_args()
    sys.path.append(str(Path(args.shared) / "sketches"))
    designs = importlib.import_module("designs")
    with tempfile.TemporaryDirectory() as folder:
        for name in args.tables:
            tables[name](Race(args.tenmix, Path(folder), args.draws, designs.series, designs.planted))


if __name__ == "__main__":
    main()
