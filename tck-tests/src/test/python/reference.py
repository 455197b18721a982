"""NumPy and SciPy under Heddle's names, so that one expression runs in both languages.

Where Heddle's own rules differ, as for the types of results, the function here follows those.
"""

from types import SimpleNamespace

import numpy as np
import scipy.linalg
import scipy.sparse
import scipy.special

SAME = """
    eye ones_like meshgrid tril triu transpose moveaxis squeeze expand_dims broadcast_to flip roll stack tile
    repeat pad take_along_axis nextafter isclose allclose nonzero count_nonzero searchsorted
    isin cov corrcoef bincount diff interp matmul outer cross einsum convolve
    min max any all argmin argmax concat full_like arange
"""


def inexact(function):
    """Computes in double precision. The result has the first argument's precision, or is f64."""

    def wrapped(a, *arguments, **named):
        own = a.dtype if a.dtype.kind in "fc" else np.dtype("float64")
        result = np.asarray(function(a.astype(np.result_type(own, "float64")), *arguments, **named))
        return result.astype(own if result.dtype.kind == "c" else np.finfo(own).dtype)

    return wrapped


def summing(function):
    """Integers add up as i64, unless they are u64."""

    def wrapped(a, *arguments, **named):
        if a.dtype.kind in "fc":
            return inexact(function)(a, *arguments, **named)
        return function(a if a.dtype == "uint64" else a.astype("int64"), *arguments, **named)

    return wrapped


def widened(a):
    """NumPy 2.4's vectorized sort leaves some arrays of float16 in disorder."""
    return a.astype("float32") if a.dtype == "float16" else a


def distinct(function):
    def wrapped(a):
        result = function(widened(a))
        return (result[0].astype(a.dtype), result[1]) if isinstance(result, tuple) else result.astype(a.dtype)

    return wrapped


def argsort(a, axis=-1, descending=False):
    a = widened(a)
    ranks = np.searchsorted(np.sort(a, None), a)
    return np.argsort(-ranks if descending else ranks, axis, kind="stable")


def sort(a, axis=-1, descending=False):
    return np.take_along_axis(a, argsort(a, axis, descending), axis)


def top_k(a, k, axis=-1):
    places = np.take(argsort(a, axis, True), np.arange(k), axis)
    return np.take_along_axis(a, places, axis), places


def histogram(a, *arguments, **named):
    return np.histogram(widened(a), *arguments, **named)


def from_triplets(rows, columns, values, shape):
    return scipy.sparse.coo_array((values, (rows, columns)), shape).toarray()


def random(seed, k):
    z = np.uint64(seed) + (np.asarray(k).astype("uint64") + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        z = (z ^ (z >> np.uint64(shift))) * np.uint64(factor)
    return (z >> np.uint64(11)) / 2.0**53


def limits(info, fields):
    def of(a):
        known = info(a.dtype)
        return SimpleNamespace(bits=known.bits, **{f: known.dtype.type(getattr(known, f)) for f in fields})

    return of


LINALG = {"solve_triangular": scipy.linalg.solve_triangular, "svd": lambda a: np.linalg.svd(a, False)}
NAMES = {
    **{name: getattr(np, name) for name in SAME.split()},
    **{
        name: inexact(getattr(np, name))
        for name in "asinh acosh atanh var std mean nanmean median quantile".split()
    },
    **{name: summing(getattr(np, name)) for name in "sum prod nansum cumprod".split()},
    **{name: distinct(getattr(np, name)) for name in "unique unique_counts unique_inverse".split()},
    "nanmin": np.nanmin,
    "nanmax": np.nanmax,
    "logaddexp": inexact(np.logaddexp),
    "lgamma": inexact(lambda x: np.where(np.isinf(x), np.inf, scipy.special.gammaln(x))),
    "logsumexp": inexact(scipy.special.logsumexp),
    "signbit": lambda x: np.signbit(x) & (x == x),
    "finfo": limits(np.finfo, ["eps", "max", "min", "smallest_normal"]),
    "iinfo": limits(np.iinfo, ["max", "min"]),
    "norm": inexact(np.linalg.norm),
    "trace": summing(lambda a, offset: np.linalg.trace(a, offset=offset)),
    "diag": lambda a, k: np.diag(a, k) if a.ndim == 1 else np.linalg.diagonal(a, offset=k),
    "normal": lambda s, k: (
        np.sqrt(-2 * np.log(1 - random(s, 2 * k))) * np.cos(2 * np.pi * random(s, 2 * k + 1))
    ),
    "randint": lambda seed, k, lo, hi: lo + (random(seed, k) * (hi - lo)).astype("int64"),
    "permutation": lambda seed, n: np.argsort(random(seed, np.arange(n))),
    **{function.__name__: function for function in (argsort, sort, top_k, histogram)},
    "fft": np.fft,
    "linalg": SimpleNamespace(**(vars(np.linalg) | LINALG)),
    "sparse": SimpleNamespace(from_triplets=from_triplets, to_dense=lambda m: m, cg=np.linalg.solve),
    "inf": np.inf,
}
