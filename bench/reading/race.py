#!/usr/bin/env python3
"""Times tenmix's readers beside Python's, on inputs of three sizes.

  python3 bench/reading/race.py [RACE...]

It needs numpy, scipy, pandas, pyarrow, python-calamine and xlsxwriter. Each time
is the best of several fresh processes, with the files in the page cache. The library
and the peer leave out start-up and imports; the command, tenmix info, is timed
whole. Growth compares the full size with a tenth of it; small is 1,000 rows.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
SMALL = 1000

SUMMED = {"Repeats": "sum", "Absent": "zero"}
NODES = {"Nodes": ["1", "2"]}

# Each race has an input of inputs.py, a job of peers.py, and fields of tensorio.Options.
RACES = {
    "csv": ("counts.csv", "csv", SUMMED),
    "quoted": ("sales.csv", "csv", SUMMED),
    "times": ("events.tsv", "daily", {**NODES, "Direction": "directed", "Bins": [{"Mode": "time", "Width": "day"}]}),
    "labels": ("clicks.csv", "csv", {}),
    "wide": ("panel.csv", "wide", {"Values": ["m0:m11"]}),
    "matrix": ("matrix.csv", "matrix", {"Matrix": True}),
    "gzip": ("counts.csv.gz", "csv", SUMMED),
    "zstd": ("counts.csv.zst", "csv", SUMMED),
    "zip": ("counts.zip", "zipped", SUMMED),
    "parquet": ("sales.parquet", "parquet", SUMMED),
    "excel": ("sales.xlsx", "workbook", SUMMED),
    "tns": ("counts.tns", "frostt", SUMMED),
    "mtx": ("normal.mtx", "mtx", SUMMED),
    "edges": ("counts.edges", "edges", {"Direction": "directed"}),
    "mpx": ("counts.mpx", "mpx", {"Direction": "directed"}),
    "float64": ("float64.npy", "mapped", {}),
    "fortran32": ("float32.npy", "mapped", {}),
    "int32": ("int32.npy", "converted", {}),
    "big-endian": ("swapped.npy", "converted", {}),
    "npz": ("stored.npz", "npz", {}),
    "npz-packed": ("packed.npz", "bytes", {}),
    "layers": ("layers.csv", "layers", {**NODES, "Direction": "directed"}),
    "matrices": ("matrices.csv", "matrices", {"Matrix": True}),
    "arrays": ("arrays.npy", "arrays", {}),
    "where": ("sales.csv", "filtered", {**SUMMED, "Where": [{"Column": "date", "Op": ">=", "Values": ["2020-01-01"]}]}),
    "direction": ("one-way.csv", "network", NODES),
    "undirected": ("counts.csv", "undirected", {**NODES, "Direction": "undirected"}),
    "loops": ("counts.csv", "loopless", {**NODES, "Direction": "directed", "Diagonal": "zero"}),
    "log1p-table": ("counts.csv", "tamed", {**SUMMED, "Transform": "log1p"}),
    "diagonal": ("float64.npy", "hollow", {"Diagonal": "missing", **NODES}),
    "log1p": ("float64.npy", "log1p", {"Transform": "log1p"}),
    "standardize": ("float64.npy", "standardized", {"Standardize": "mode3"}),
}


def flag(field, value):
    """Spells a field of tensorio.Options for the command."""
    match field:
        case "Matrix":
            return "--matrix"
        case "Direction":
            return "--" + value
        case "Values":
            return "--value=" + ",".join(value)
        case "Bins":
            return "--bin={Mode}={Width}".format(**value[0])
        case "Where":
            return "--where={Column}{Op}{Values[0]}".format(**value[0])
    return f"--{field.lower()}={value if isinstance(value, str) else ','.join(value)}"


def files(work, name, rows):
    """Makes an input, whole or not at all, unless it is there."""
    folder = work / f"{name}-{rows}"
    if not folder.exists():
        part = tempfile.mkdtemp(dir=work)
        subprocess.run([sys.executable, HERE / "inputs.py", name, str(rows), part], check=True)
        os.rename(part, folder)
    return sorted(folder.iterdir())


def lap(command):
    """Returns the JSON that a command prints, with its whole time and its peak memory."""
    began = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.PIPE)
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{command[:4]} failed")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return {**json.loads(output), "whole": time.perf_counter() - began, "megabytes": megabytes}


def race(name, args):
    source, job, options = RACES[name]
    small, tenth, full = (files(args.work, source, rows) for rows in (SMALL, args.rows // 10, args.rows))
    if args.rounds == 0:
        return
    library = [args.work / "reading", "-options", json.dumps(options)]
    command = [args.work / "tenmix", "info", "--json", "--quiet", *(flag(*field) for field in options.items())]
    peer = [sys.executable, HERE / "peers.py", job]
    runners = [library + full, peer + full, command + full, library + tenth, command + small]
    ours, theirs, whole, lesser, least = zip(*([lap(runner) for runner in runners] for _ in range(args.rounds)))
    if ours[0]["shape"] != theirs[0]["shape"]:
        sys.exit(f"{name}: tenmix reads the shape {ours[0]['shape']}, and the peer {theirs[0]['shape']}")

    def best(laps, key="seconds"):
        return min(one[key] for one in laps)

    seconds, memory = best(ours), best(ours, "megabytes")
    print(
        f"| {name} | {sum(path.stat().st_size for path in full) / 1e6:.0f} | {seconds:.3f} | {best(theirs):.3f} "
        f"| {best(theirs) / seconds:.1f} | {memory:.0f} | {seconds / best(lesser):.1f}, {memory / best(lesser, 'megabytes'):.1f} "
        f"| {best(whole, 'whole'):.2f} | {1000 * best(least, 'whole'):.0f} |",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("races", nargs="*", choices=list(RACES), metavar="RACE", help=", ".join(RACES))
    parser.add_argument("--rows", type=int, default=4_000_000)
    parser.add_argument("--rounds", type=int, default=5, help="0 only makes the inputs")
    parser.add_argument("--work", type=Path, default=Path(tempfile.gettempdir(), "tenmix-reading"), help="keeps the inputs, about 3 GB")
    args = parser.parse_args()
    args.work.mkdir(exist_ok=True)
    subprocess.run(["go", "build", "-o", args.work.resolve(), ".", "../../cmd/tenmix"], cwd=HERE, check=True)
    print("| Race | File MB | Library s | Python s | Ratio | Peak MB | Growth: time, memory | Command s | Small ms |")
    print("|---" * 9 + "|", flush=True)
    for name in args.races or RACES:
        race(name, args)


if __name__ == "__main__":
    main()
