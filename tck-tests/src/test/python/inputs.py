"""Random arguments for the library's functions."""

import numpy as np

INTEGERS = ["int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"]
FLOATS = ["float16", "float32", "float64"]
COMPLEX = ["complex64", "complex128"]
REALS = INTEGERS + 3 * FLOATS
NUMBERS = REALS + 2 * COMPLEX
EVERY = NUMBERS + ["bool", "bool"]
FACTORED = ["float32", "float64", "float64", "complex64", "complex128"]


class Inputs:
    def __init__(self, *seed):
        self.rng = np.random.default_rng(seed)

    def pick(self, *choices):
        return choices[self.rng.integers(len(choices))]

    def between(self, low, high):
        return int(self.rng.integers(low, high + 1))

    def length(self, least=0):
        return max(least, self.pick(0, 1, 1, 2, 2, 3, 3, 3, 4, 4, 5, 7))

    def shape(self, low=1, high=3, least=0):
        return tuple(self.length(least) for _ in range(self.between(low, high)))

    def narrowed(self, shape):
        """One that broadcasts to it."""
        return tuple(self.pick(n, n, 1) for n in shape[self.between(0, max(0, len(shape) - 1)) :])

    def array(self, types=EVERY, shape=None, special=True):
        """`types` is a list to choose from, or one type."""
        dtype = np.dtype(self.pick(*types) if isinstance(types, list) else types)
        shape = self.shape() if shape is None else shape
        if dtype.kind in "biu":
            return self.rng.integers(
                -5 if dtype.kind == "i" else 0, 2 if dtype.kind == "b" else 6, shape
            ).astype(dtype)
        values = self.rng.normal(size=shape) * 3
        if self.pick(True, False, False):
            values = np.round(values)
        if dtype.kind == "c":
            values = values + 1j * self.rng.normal(size=shape)
        elif special and self.pick(True, False, False):
            odd = self.rng.choice([np.nan, np.inf, -np.inf, 0.0], shape)
            values = np.where(self.rng.random(shape) < 0.15, odd, values)
        return np.asarray(values + 0.0).astype(dtype)

    def vector(self, types=EVERY, special=True, least=0):
        return self.array(types, (self.pick(self.length(least), self.between(least, 40)),), special)

    def wide(self, types=FLOATS):
        """Over most of the type's range."""
        dtype = np.dtype(self.pick(*types))
        decades = self.pick(0.5, 2, np.log10(np.finfo(dtype).max) - 0.1)
        values = 10 ** self.rng.uniform(-decades, decades, 60) * self.rng.choice([-1, 1], 60)
        return np.append(values, [0, -0.0, 1, -1, 2, -2, np.inf, -np.inf, np.nan]).astype(dtype)

    def axis(self, a):
        return self.between(-a.ndim, a.ndim - 1)

    def axes(self, a, least=0):
        chosen = self.rng.permutation(a.ndim)[: self.between(least, a.ndim)]
        return tuple(int(axis) - self.pick(0, a.ndim) for axis in chosen)

    def reducing(self, a):
        return f"axis={self.pick(None, self.axis(a), self.axis(a), self.axes(a))}, keepdims={self.flag()}"

    def flag(self):
        return self.pick(True, False)

    def side(self):
        return self.pick(
            self.length(), self.length(1), self.length(1), self.between(8, 20), self.between(30, 75)
        )

    def matrices(self, dtype, m, n, ranks=("full", "ill", "deficient", "equal", "scaled")):
        """A matrix or a stack of them, with singular values of one of several kinds."""
        batch = self.pick((), (), (), (2,), (2, 1), (0,), (40,)) if max(m, n) < 8 else ()
        kind, k, limits = self.pick(*ranks), min(m, n), np.finfo(dtype)
        if kind == "equal":
            return np.ones((*batch, m, n), dtype)
        exact = "complex128" if np.dtype(dtype).kind == "c" else "float64"
        u, v = (np.linalg.qr(self.array(exact, (*batch, side, k), False) + 0.1)[0] for side in (m, n))
        s = self.rng.uniform(1, 4, k)
        if kind == "ill":
            s = np.geomspace(1, float(limits.eps) * 1e3, k)
        elif kind == "deficient":
            s[self.between(0, k) :] = 0
        elif kind == "scaled":
            s *= float(limits.max) ** self.pick(-0.75, 0.75)
        return (u * s @ v.mT.conj()).astype(dtype)
