"""inputs.py NAME ROWS FOLDER writes an input as users' own tools would.

A table has ROWS rows in no order, and labels of skewed frequency. An array has
ten times as many cells, and a workbook a tenth as many rows.
"""

import gzip
import sys
import zipfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

random = np.random.default_rng(1)


def skewed(rows, labels):
    return random.permutation(labels)[(labels * random.random(rows) ** 2).astype(int)]


def spelled(pattern, codes):
    return pa.array([pattern.format(i) for i in range(codes.max() + 1)]).take(codes)


def counts(rows):
    nodes = int(9 * rows**0.5)
    i, j, k = skewed(rows, nodes), skewed(rows, nodes), skewed(rows, 87)
    return pa.table({"i": i + 1, "j": j + 1, "k": k + 1, "n": random.geometric(0.2, rows)})


def sales(rows):
    return pa.table({
        "shop": spelled("Corner Shop {}, High Street", skewed(rows, 1900)),
        "product": spelled("Product no. {}", skewed(rows, 7300)),
        "date": np.datetime64("2019-01-01") + random.integers(0, 1100, rows),
        "amount": random.lognormal(3, 1, rows),
    })


def cube(cells):
    nodes = int((cells / 61) ** 0.5)
    return random.lognormal(0, 1, (nodes, nodes, 61))


def text(path, table, above=None, delimiter=",", quoting="none"):
    """Writes a table under its header, or under the text given."""
    with pa.output_stream(path) as file:  # which compresses as the extension says
        file.write((delimiter.join(table.column_names) + "\n" if above is None else above).encode())
        pa.csv.write_csv(table, file, pa.csv.WriteOptions(include_header=False, delimiter=delimiter, quoting_style=quoting))


def columns_of(matrix):
    return pa.table({f"c{j}": column for j, column in enumerate(matrix.T)})


def events(rows):
    seconds = np.datetime64("2021-01-01 00:00:00") + random.integers(0, 8 * rows, rows)
    return pa.table({"from": spelled("u{}", skewed(rows, 830)), "to": spelled("u{}", skewed(rows, 830)), "time": seconds})


def clicks(rows):
    users = spelled("user-{:09x}@example.org", skewed(rows, rows // 4) * 3)
    return pa.table({"user": users, "page": spelled("/p/{}", skewed(rows, rows // 40)), "device": spelled("d{}", skewed(rows, 5))})


def panel(rows, metrics):
    firm, quarter = np.divmod(random.permutation(rows // metrics // 83 * 83), 83)
    values = {f"m{j}": random.normal(0, 100, len(firm)).round(2) for j in range(metrics)}
    return pa.table({"firm": spelled("F{}", firm), "quarter": spelled("q{}", quarter), **values})


def one_way(rows):
    """Edges of which only the last pair in order is listed both ways."""
    i, j, k, n = (column.to_numpy() for column in counts(rows).columns)
    i, j, k = np.minimum(i, j), np.maximum(i, j), k.copy()
    i[:2], j[:2], k[:2] = (j.max() - 1, j.max()), (j.max(), j.max() - 1), 1
    return pa.table({"i": i, "j": j, "k": k, "n": n})


def write_gzip(path, rows):
    text(path.with_suffix(""), counts(rows))
    path.write_bytes(gzip.compress(path.with_suffix("").read_bytes(), 6))
    path.with_suffix("").unlink()


def write_zip(path, rows):
    member = path.with_suffix(".csv")
    text(member, counts(rows))
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(member, member.name)
    member.unlink()


def write_matrix_market(path, rows):
    table = counts(rows).drop_columns("k").set_column(2, "n", [random.normal(size=rows)])
    size = int(9 * rows**0.5)
    text(path, table, f"%%MatrixMarket matrix coordinate real general\n{size} {size} {rows}\n", " ")


def write_layers(path, rows):
    for layer in range(max(2, rows // 1000)):
        table = pa.table({"from": spelled("n{}", skewed(1000, 310)), "to": spelled("n{}", skewed(1000, 310))})
        text(path.with_stem(f"day{layer}"), table)


def write_matrices(path, rows):
    for subject in range(max(2, rows // 47**2)):
        text(path.with_stem(f"subject{subject}"), columns_of(random.normal(size=(47, 47)).round(6)), "")


def write_arrays(path, rows):
    for subject in range(max(2, 10 * rows // 116**2)):
        np.save(path.with_stem(f"subject{subject}"), random.normal(size=(116, 116)))


WRITERS = {
    "counts.csv": lambda path, rows: text(path, counts(rows)),
    "one-way.csv": lambda path, rows: text(path, one_way(rows)),
    "sales.csv": lambda path, rows: text(path, sales(rows), quoting="needed"),
    "events.tsv": lambda path, rows: text(path, events(rows), delimiter="\t"),
    "clicks.csv": lambda path, rows: text(path, clicks(rows)),
    "panel.csv": lambda path, rows: text(path, panel(rows, 12)),
    "matrix.csv": lambda path, rows: text(path, columns_of(random.normal(size=(rows // 331, 331)).round(6)), ""),
    "counts.csv.gz": write_gzip,
    "counts.csv.zst": lambda path, rows: text(path, counts(rows)),
    "counts.zip": write_zip,
    "sales.parquet": lambda path, rows: pa.parquet.write_table(sales(rows), path),
    "sales.xlsx": lambda path, rows: sales(rows // 10).to_pandas().to_excel(path, index=False),
    "counts.tns": lambda path, rows: text(path, counts(rows), "", " "),
    "normal.mtx": write_matrix_market,
    "counts.edges": lambda path, rows: text(path, counts(rows).select(["k", "i", "j", "n"]), "", " "),
    "counts.mpx": lambda path, rows: text(path, counts(rows), "#EDGE ATTRIBUTES\nweight,NUMERIC\n#EDGES\n"),
    "float64.npy": lambda path, rows: np.save(path, cube(10 * rows)),
    "float32.npy": lambda path, rows: np.save(path, np.asfortranarray(cube(10 * rows), np.float32)),
    "int32.npy": lambda path, rows: np.save(path, cube(10 * rows).astype(np.int32)),
    "swapped.npy": lambda path, rows: np.save(path, cube(10 * rows).astype(">f8")),
    "stored.npz": lambda path, rows: np.savez(path, cube(10 * rows)),
    "packed.npz": lambda path, rows: np.savez_compressed(path, cube(10 * rows).astype(np.uint8)),
    "layers.csv": write_layers,
    "matrices.csv": write_matrices,
    "arrays.npy": write_arrays,
}

if __name__ == "__main__":
    name, rows, folder = sys.argv[1:]
    WRITERS[name](Path(folder, name), int(rows))
