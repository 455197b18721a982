"""The work of library.hed, in NumPy and pandas. With `write` after the path, it writes the table."""

import statistics
import sys
import time

import numpy as np
import pandas as pd


def filled(n, salt, low=0.0):
    h = (np.arange(n) + salt * 7919).astype(np.uint32) * np.uint32(2654435761)
    h = (h ^ (h >> 15)) * np.uint32(2246822519)
    return low + (h >> 8) / 16777216.0


def report(name, work, check, repeats=1):
    if sys.argv[2:] not in ([], [name]):
        return
    times = []
    for _ in range(12):
        start = time.perf_counter()
        for _ in range(repeats):
            work()
        times.append(time.perf_counter() - start)
    print(name, statistics.median(times[3:]) / repeats, check(work()))


def matrix(n):
    return filled(n * n, 1, -0.5).reshape(n, n)


def wave(n):
    return filled(n, 1) + 1j * filled(n, 2)


def total(a):
    return abs(a).sum()


def top(x, k):
    places = np.argpartition(x, -k)[-k:]
    places = places[np.argsort(-x[places])]
    return x[places], places


def write_table(path, rows=1_750_000):
    """100 MB of integers, floats with gaps, names, dates and truth values."""
    rng = np.random.default_rng(1)
    columns = {
        "id": np.arange(rows),
        "day": np.datetime64("2020-01-01") + rng.integers(0, 1500, rows),
        "kind": rng.choice(["oak", "ash", "silver birch", "elm"], rows),
        "price": np.where(rng.random(rows) < 0.01, np.nan, rng.uniform(0, 500, rows).round(2)),
        "x": rng.normal(size=rows).round(6),
        "y": rng.normal(size=rows).round(6),
        "count": rng.integers(0, 100, rows),
        "sold": rng.random(rows) < 0.5,
    }
    pd.DataFrame(columns).to_csv(path, index=False)


if sys.argv[2:] == ["write"]:
    write_table(sys.argv[1])
    sys.exit()

for n in (1024, 1 << 20, 1000003):
    z = wave(n)
    report(f"fft-{n}", lambda: np.fft.fft(z), total, 1000 if n == 1024 else 1)
z = wave(1 << 20).reshape(1024, 1024)
report("fft-1024x1024", lambda: np.fft.fftn(z), total)

a, b = matrix(1000), filled(1000, 2)
report("solve", lambda: np.linalg.solve(a, b), total)
a = a @ a.T + np.eye(1000)
report("cholesky", lambda: np.linalg.cholesky(a), total)
a = matrix(500)
report("qr", lambda: np.linalg.qr(a), lambda factors: total(factors[1]))
report("svd", lambda: np.linalg.svd(a, full_matrices=False), lambda factors: total(factors[1]))
a = a + a.T
report("eigh", lambda: np.linalg.eigh(a), lambda factors: total(factors[0]))
a, b = filled(9000000, 1).reshape(-1, 3, 3) + 2 * np.eye(3), filled(3000000, 2).reshape(-1, 3, 1)
report("solve-3x3", lambda: np.linalg.solve(a, b), total)

x = filled(10000000, 1)
report("sort", lambda: np.sort(x), lambda ordered: ordered[1234567])
report("top_k", lambda: top(x, 100), lambda best: total(best[0]))
report("histogram", lambda: np.histogram(x, 100), lambda bins: bins[0][7])
report("unique", lambda: np.unique(x), len)
report("median", lambda: np.median(x), abs)
report("std", lambda: np.std(x), abs)
report("load_table", lambda: pd.read_csv(sys.argv[1]), lambda t: t["price"].sum() + t["count"].sum())
