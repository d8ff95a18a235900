"""peers.py JOB FILE... reads files as fast as Python allows, and prints the seconds and the shape.

A table ends as coded indices and values, an array as floats. Unlike tenmix, no
peer sorts labels or cells, merges repeats, or checks anything.
"""

import json
import sys
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet
import python_calamine
import scipy.io

PLAIN = (".csv", ".tsv", ".tns", ".edges", ".mpx")
threads = ThreadPoolExecutor(pa.cpu_count())


def text(file, delimiter=",", header=True, skip=0):
    options = pa.csv.ReadOptions(autogenerate_column_names=not header, skip_rows=skip)
    unchecked = pa.csv.ConvertOptions(check_utf8=False, null_values=[])
    source = pa.memory_map(file) if isinstance(file, str) and file.endswith(PLAIN) else file
    return pa.csv.read_csv(source, options, pa.csv.ParseOptions(delimiter=delimiter), unchecked)


def code(column):
    coded = column.dictionary_encode().combine_chunks()
    return coded.indices.to_numpy(), coded.dictionary


def floats(column):
    return column.to_numpy().astype(float, copy=False)


def coded(table, modes=3):
    """Codes the first columns, and returns the shape, the indices and the values."""
    indices, labels = zip(*threads.map(code, table.columns[:modes]))
    return [len(names) for names in labels], indices, [floats(column) for column in table.columns[modes:]]


def network(table):
    ends = pa.chunked_array(table[0].chunks + table[1].chunks)
    (nodes, names), (layers, kinds) = threads.map(code, [ends, table[2]])
    return [len(names), len(names), len(kinds)], [*np.split(nodes, 2), layers], [floats(column) for column in table.columns[3:]]


def undirected(path):
    shape, (i, j, k), (values,) = network(text(path))
    return shape, [np.r_[i, j], np.r_[j, i], np.r_[k, k]], np.r_[values, values]


def loopless(path):
    shape, (i, j, k), (values,) = network(text(path))
    kept = i != j
    return shape, [i[kept], j[kept], k[kept]], values[kept]


def tamed(path):
    shape, indices, (values,) = coded(text(path))
    return shape, indices, np.log1p(values)


def filtered(path):
    table = text(path)
    return coded(table.filter(pc.greater_equal(table["date"], np.datetime64("2020-01-01").item())))


def daily(path):
    table = text(path, "\t")
    return network(table.set_column(2, "day", table["time"].cast(pa.date32())))


def wide(path):
    shape, indices, values = coded(text(path), 2)
    return [*shape, len(values)], indices, values


def zipped(path):
    archive = zipfile.ZipFile(path)
    return coded(text(archive.open(archive.namelist()[0])))


def workbook(path):
    names, *rows = python_calamine.load_workbook(path).get_sheet_by_index(0).to_python()
    return coded(pa.table(list(map(list, zip(*rows))), names=names))


def frostt(path):
    *indices, values = text(path, " ", False).columns
    indices = [index.to_numpy() - 1 for index in indices]
    return [int(index.max()) + 1 for index in indices], indices, floats(values)


def layers(*paths):
    tables = list(threads.map(text, paths))
    files = np.repeat(np.arange(len(paths)), [len(table) for table in tables])
    return network(pa.concat_tables(tables).append_column("file", [files]))


def array(x):
    return x.shape, x


def matrix(path):
    return array(np.array([column.to_numpy() for column in text(path, header=False).columns]).T)


def stacked(slices):
    return array(np.moveaxis(np.stack(slices), 0, -1))


def mapped(path):
    return np.load(path, mmap_mode="r")


def hollow(path):
    x = np.load(path)
    x[range(len(x)), range(len(x))] = np.nan
    return array(x)


def standardized(path):
    x = mapped(path)
    return array(x * np.sqrt(x[..., 0].size / np.einsum("ijk,ijk->k", x, x)))


JOBS = {
    "csv": lambda path: coded(text(path)),
    "network": lambda path: network(text(path)),
    "parquet": lambda path: coded(pa.parquet.ParquetFile(path, read_dictionary=["shop", "product"]).read()),
    "mtx": lambda path: array(scipy.io.mmread(path, spmatrix=False)),
    "edges": lambda path: network(text(path, " ", False).select([1, 2, 0, 3])),
    "mpx": lambda path: network(text(path, header=False, skip=3)),
    "mapped": lambda path: array(mapped(path)),
    "converted": lambda path: array(mapped(path).astype(float)),
    "npz": lambda path: array(np.load(path)["arr_0"]),
    "bytes": lambda path: array(np.load(path)["arr_0"].astype(np.float32)),
    "log1p": lambda path: array(np.log1p(mapped(path))),
    "matrices": lambda *paths: stacked([np.loadtxt(path, delimiter=",") for path in paths]),
    "arrays": lambda *paths: stacked([np.load(path) for path in paths]),
    **{job.__name__: job for job in (undirected, loopless, tamed, filtered, daily, wide, zipped, workbook, frostt, layers, matrix, hollow, standardized)},
}

if __name__ == "__main__":
    code(pa.chunked_array([[0]]))  # the first call imports pandas, which is not reading
    began = time.perf_counter()
    result = JOBS[sys.argv[1]](*sys.argv[2:])
    print(json.dumps({"seconds": time.perf_counter() - began, "shape": list(result[0])}))
