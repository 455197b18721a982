"""small.hed in Numba."""

import numpy as np
from numba import njit, prange


@njit(parallel=True)
def saxpy(a, x, y):
    for i in prange(len(x)):
        y[i] = a * x[i] + y[i]


x, y = np.arange(1000, dtype=np.float32), np.ones(1000, np.float32)
saxpy(2.0, x, y)
print(y[999])
