"""latency.hed in Numba."""

import time

import numpy as np
from numba import njit, prange


@njit(parallel=True)
def first(x, y):
    for i in prange(len(x)):
        y[i] = x[i] + 1


@njit(parallel=True)
def saxpy(a, x, y):
    for i in prange(len(x)):
        y[i] = a * x[i] + y[i]


def launches(x, y, count):
    start = time.perf_counter()
    for _ in range(count):
        saxpy(0.0, x, y)
    return (time.perf_counter() - start) / count


x, y = np.ones(64, np.float32), np.zeros(64, np.float32)
first(x, y)
start = time.perf_counter()
saxpy(0.5, x, y)
print("compile", time.perf_counter() - start, y[63])

launches(x, y, 10_000)
print("launch-early", launches(x, y, 100_000), y[63])
print("launch", min(launches(x, y, 100_000) for _ in range(40)), y[63])
