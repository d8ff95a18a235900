"""DC-MASE on ARPACK, LAPACK and scikit-learn: the `dcmase` command of peers.py.

Layers are held in single precision and shared among threads, and the small or
full ones are dense.
"""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy.sparse import csr_array, issparse
from scipy.sparse.linalg import eigsh
from sklearn.cluster import KMeans
from sklearn.utils.extmath import randomized_svd
from threadpoolctl import ThreadpoolController

TOLERANCE = 1e-3  # of an eigenpair's residual, as in tenmix
LAPACK_LIMIT = 100  # most nodes for which all eigenpairs cost less than a few by ARPACK
GRAM_LIMIT = 600  # widest embedding whose Gram matrix is cheaper to form than to apply
THREADS = ThreadpoolController()


def read(path):
    """The layers of an array, or of a table of layer, node, node and weight; and the nodes."""
    if path.endswith(".npy"):
        layers = np.load(path, mmap_mode="r")
        return layers, np.arange(layers.shape[1])
    import pandas as pd

    table = pd.read_csv(path, engine="pyarrow")
    ends, names = pd.factorize(np.concatenate([table.iloc[:, 1], table.iloc[:, 2]]))
    (i, j), weight = ends.astype(np.int32).reshape(2, -1), table.iloc[:, 3].to_numpy(np.float32)
    halves = (
        csr_array((weight[rows], (i[rows], j[rows])), (len(names),) * 2)
        for rows in table.groupby(table.columns[0]).indices.values()
    )
    return [half + half.T for half in halves], names


def embed(layer, k):
    if not issparse(layer):
        layer = np.asarray(layer, np.float32)
    if layer.shape[0] <= LAPACK_LIMIT:
        values, vectors = np.linalg.eigh(layer.toarray() if issparse(layer) else layer)
        largest = np.argsort(-np.abs(values))[:k]
        values, vectors = values[largest], vectors[:, largest]
    else:
        values, vectors = eigsh(layer, k, tol=TOLERANCE, rng=1)
    rows = vectors * np.sqrt(np.abs(values))
    length = np.linalg.norm(rows, axis=1, keepdims=True)
    return rows / np.where(length > 1e-6 * length.max(), length, np.inf)


def leading(joined, k):
    if joined.shape[1] > GRAM_LIMIT:
        return randomized_svd(joined, k, random_state=1)[0]
    basis = joined @ np.linalg.eigh(joined.T @ joined)[1][:, -k:]
    return basis / np.linalg.norm(basis, axis=0)


def cluster(points, k):
    """k-means, with the restarts on a sample where the points are many."""
    size = 500 * k
    if len(points) <= 2 * size:
        return KMeans(k, n_init=10, random_state=1).fit_predict(points)
    sample = points[np.random.default_rng(1).choice(len(points), size, replace=False)]
    centres = KMeans(k, n_init=10, random_state=1).fit(sample).cluster_centers_
    return KMeans(k, init=centres, n_init=1).fit_predict(points)


def fit(layers, k):
    # On small layers ARPACK's time goes to Python, which threads would only fight over.
    nodes = layers[0].shape[0]
    threads = 1 if LAPACK_LIMIT < nodes < 1000 else min(len(layers), os.cpu_count())
    with THREADS.limit(limits=1 if len(layers) > 1 else None), ThreadPoolExecutor(threads) as pool:
        blocks = list(pool.map(lambda layer: embed(layer, k), layers))
    return cluster(leading(np.hstack(blocks), k), k)
