"""The workloads of arrays.hed in NumPy, with the same inputs, timing and output."""

import statistics
import time

import numpy as np

N = 10_000_000


def filled(n, dtype, salt):
    h = (np.arange(n) + salt * 7919).astype(np.uint32) * np.uint32(2654435761)
    h = (h ^ (h >> 15)) * np.uint32(2246822519)
    return ((h >> 8) / 16777216.0).astype(dtype)


def timed(work):
    times = []
    for _ in range(12):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times[3:])


x, y = filled(N, np.float64, 1), filled(N, np.float64, 2)
mask = y < 0.5
a, b = (filled(1 << 20, np.float32, salt).reshape(1024, 1024) for salt in (3, 4))
for name, work in {
    "expression": lambda: np.sqrt(x * x + y * y) + 1,
    "cumsum": lambda: np.cumsum(x),
    "mask": lambda: x[mask],
    "sort": lambda: np.sort(x),
    "argsort": lambda: np.argsort(x, stable=True),
    "product": lambda: (a @ b).ravel(),
}.items():
    print(name, timed(work), work()[12345])
print("sum", timed(x.sum), x.sum())
