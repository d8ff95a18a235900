#!/usr/bin/env python3
"""Times tenmix's readers of graph files beside igraph's and NetworkX's.

  python3 bench/reading/graphs.py [FORMAT...]

It needs networkx, igraph and scipy. The graph has named nodes, ten edges for each,
and a weight and a layer on each edge. Each time is the best of several, without
start-up and imports. Growth compares the full size with a tenth of it.
"""

import argparse
import json
import random
import subprocess
import tempfile
import timeit
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import igraph
import networkx as nx
import scipy.sparse

HERE = Path(__file__).resolve().parent


def write_npz(graph: nx.DiGraph, path: str) -> None:
    scipy.sparse.save_npz(path, nx.to_scipy_sparse_array(graph))


def write_bare(graph: nx.DiGraph, path: str) -> None:
    """Writes only the pairs, undirected: the least to parse for each cell that tenmix must sort."""
    igraph.Graph(len(graph), nx.convert_node_labels_to_integers(graph).edges).write_graphml(path)


def read_npz_in_igraph(path: str) -> igraph.Graph:
    return igraph.Graph.Weighted_Adjacency(scipy.sparse.csr_matrix(scipy.sparse.load_npz(path)))


def read_npz_in_networkx(path: str) -> nx.DiGraph:
    return nx.from_scipy_sparse_array(scipy.sparse.load_npz(path), create_using=nx.DiGraph)


Reader = Callable[[str], object]

WRITERS: dict[str, Callable[[nx.DiGraph, str], None]] = {
    "graphml": nx.write_graphml,
    "bare.graphml": write_bare,
    "gml": nx.write_gml,
    "gexf": nx.write_gexf,
    "npz": write_npz,
}
IGRAPH: dict[str, Reader] = {".graphml": igraph.Graph.Read_GraphML, ".gml": igraph.Graph.Read_GML, ".npz": read_npz_in_igraph}
NETWORKX: dict[str, Reader] = {".graphml": nx.read_graphml, ".gml": nx.read_gml, ".gexf": nx.read_gexf, ".npz": read_npz_in_networkx}


def made(work: Path, kind: str, edges: int) -> Path:
    """Writes an input, whole or not at all, unless it is there."""
    path = work / f"graph-{edges}.{kind}"
    if not path.exists():
        draw = random.Random(1)
        graph = nx.gnm_random_graph(edges // 10, edges, seed=1, directed=True)
        for _, _, attributes in graph.edges(data=True):
            attributes.update(weight=round(draw.lognormvariate(0, 1), 4), layer=f"layer {draw.randrange(12)}")
        part = path.with_stem("part")
        WRITERS[kind](nx.relabel_nodes(graph, lambda i: f"person {i}"), str(part))
        part.rename(path)
    return path


def ours(work: Path, path: Path, rounds: int) -> float:
    return min(float(json.loads(subprocess.check_output([work / "reading", path]))["seconds"]) for _ in range(rounds))


def theirs(read: Reader, path: Path, rounds: int) -> float:
    return min(timeit.repeat(partial(read, str(path)), number=1, repeat=rounds))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("formats", nargs="*", choices=list(WRITERS), metavar="FORMAT", help=", ".join(WRITERS))
    parser.add_argument("--edges", type=int, default=300_000)
    parser.add_argument("--rounds", type=int, default=5, help="NetworkX has one; 0 only makes the inputs")
    parser.add_argument("--work", type=Path, default=Path(tempfile.gettempdir(), "tenmix-reading"), help="keeps the inputs")
    args = parser.parse_args()
    args.work.mkdir(exist_ok=True)
    subprocess.run(["go", "build", "-o", args.work.resolve(), "."], cwd=HERE, check=True)
    warnings.simplefilter("ignore")
    print("| Format | File MB | tenmix s | igraph s | NetworkX s | Ratio to the faster | Growth |")
    print("|---" * 7 + "|", flush=True)
    for kind in args.formats or WRITERS:
        tenth, full = made(args.work, kind, args.edges // 10), made(args.work, kind, args.edges)
        if args.rounds == 0:
            continue
        seconds, networkx = ours(args.work, full, args.rounds), theirs(NETWORKX[full.suffix], full, 1)
        in_igraph = theirs(IGRAPH[full.suffix], full, args.rounds) if full.suffix in IGRAPH else float("inf")
        print(
            f"| {kind} | {full.stat().st_size / 1e6:.0f} | {seconds:.3f} | {in_igraph:.2f} | {networkx:.2f} "
            f"| {min(in_igraph, networkx) / seconds:.1f} | {seconds / ours(args.work, tenth, args.rounds):.1f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
