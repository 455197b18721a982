"""For each function of the library, a maker of random calls. See compare_library.py."""

from dataclasses import dataclass, field

import numpy as np
from inputs import EVERY, FACTORED, FLOATS, INTEGERS, NUMBERS, REALS

MAKERS = {}


@dataclass
class Case:
    text: str
    arrays: dict = field(default_factory=dict)
    ulps: float = 0  # Of the greatest finite magnitude in the result and the arguments.
    each: bool = False  # Whether they are of each element's own magnitude instead.
    residuals: object = None  # For a result that is not unique: gives LAPACK's test ratios for it.
    static: bool = True  # Whether the result's shape follows from the arguments' shapes.
    assigns: str = ""  # A statement to run first.


def maker(names):
    def register(make):
        for name in names.split():
            MAKERS[name] = lambda g, name=name: make(g, name)

    return register


@maker("eye")
def _(g, name):
    return Case(f"eye({g.length()}, {g.pick(None, g.length())}, {g.between(-3, 3)})")


@maker("ones_like full_like")
def _(g, name):
    return Case("ones_like(a)" if name == "ones_like" else "full_like(a, 3)", {"a": g.array(NUMBERS)})


@maker("meshgrid")
def _(g, name):
    arrays = {name: g.array(shape=g.shape(1, 1)) for name in "abc"[: g.between(1, 3)]}
    return Case(f'meshgrid({", ".join(arrays)}, indexing="{g.pick("xy", "ij")}")', arrays)


@maker("tril triu diag trace")
def _(g, name):
    a = g.array(shape=g.shape(1 if name == "diag" else 2))
    return Case(f"{name}(a, {g.between(-3, 3)})", {"a": a}, 8 if name == "trace" else 0)


@maker("transpose flip squeeze expand_dims moveaxis roll")
def _(g, name):
    a = g.array()
    axes = g.axes(a, 1)
    more = {
        "transpose": g.pick(None, g.axes(a, a.ndim)),
        "flip": g.pick(None, g.axis(a), axes),
        "squeeze": g.pick(None, g.axis(a)),
        "expand_dims": g.pick(g.axis(a), a.ndim, axes),
        "moveaxis": f"{axes}, {g.axes(a, a.ndim)[: len(axes)]}",
        "roll": f"{g.between(-9, 9)}, {g.pick(None, g.axis(a), axes)}",
    }
    return Case(f"{name}(a, {more[name]})", {"a": a})


@maker("broadcast_to")
def _(g, name):
    shape = g.shape()
    return Case(f"broadcast_to(a, {shape})", {"a": g.array(shape=g.pick(g.narrowed(shape), g.shape()))})


@maker("stack concat")
def _(g, name):
    a = g.array()
    axis = g.axis(a)
    shape = list(a.shape)
    shape[axis] = g.length() if name == "concat" else shape[axis]
    return Case(f"{name}((a, b, a), axis={axis})", {"a": a, "b": g.array(a.dtype, shape)})


@maker("tile")
def _(g, name):
    return Case(f"tile(a, {g.pick(2, (2, 1), (1, 0, 2), (2, 1, 1, 2))})", {"a": g.array(shape=g.shape(1, 2))})


@maker("repeat")
def _(g, name):
    a = g.array()
    axis = g.pick(None, g.axis(a))
    if g.flag():
        return Case(f"repeat(a, {g.between(0, 2)}, {axis})", {"a": a})
    counts = g.rng.integers(0, 3, a.size if axis is None else a.shape[axis])
    return Case(f"repeat(a, b, {axis})", {"a": a, "b": counts}, static=False)


@maker("pad")
def _(g, name):
    a = g.array(NUMBERS, g.shape(1, 2))
    width = g.pick(2, (1, 3), tuple((g.length(), g.length()) for _ in a.shape))
    mode = g.pick(
        '"constant", constant_values=2', '"constant"', '"edge"', '"wrap"', '"reflect"', '"symmetric"'
    )
    return Case(f"pad(a, {width}, {mode})", {"a": a})


@maker("take_along_axis")
def _(g, name):
    a = g.array(shape=g.shape(least=1))
    axis = g.axis(a)
    shape = [g.pick(n, n, 1) for n in a.shape]
    shape[axis] = g.length()
    indices = g.rng.integers(0, a.shape[axis], shape).astype(g.pick(*INTEGERS[:7]))
    return Case(f"take_along_axis(a, b, {axis})", {"a": a, "b": indices})


@maker("reading writing updating")
def _(g, name):
    a = g.array(NUMBERS, g.shape(2, 4, least=1), special=False)
    common, arrays, parts = g.shape(1, 2), {"a": a}, []
    for axis, n in enumerate(a.shape):
        index = "ijkl"[axis]
        part = g.pick(":", "1:", "::-1", "0", "-1", index, index, index)
        if part == index and len(arrays) == 1 and g.pick(True, False, False):
            arrays[index] = g.array("bool", (n,))
            common = (int(arrays[index].sum()),)
        elif part == index:
            arrays[index] = g.rng.integers(0, n, g.narrowed(common)).astype(g.pick(*INTEGERS[:7]))
        parts.append(part)
    if g.flag():
        first = g.between(0, len(parts))
        parts[first : g.between(first, len(parts))] = ["..."]
    if g.flag():
        parts.insert(g.between(0, len(parts)), "None")
    text = f"a[{', '.join(parts)}]"
    static = all(each.dtype != bool for each in arrays.values())
    if name == "reading":
        return Case(text, arrays, static=static)
    shape = np.shape(eval(text, dict(arrays)))
    arrays["v"] = g.array(a.dtype, g.narrowed(shape) or (1,), special=False)
    value = "v" if shape else "v[0]"
    return Case("a", arrays, static=static, assigns=f"{text} {'=' if name == 'writing' else '+='} {value}")


@maker("asinh acosh atanh signbit lgamma")
def _(g, name):
    a = g.pick(g.wide(), g.wide(), g.array(REALS))
    if name == "lgamma":
        # Near the zeros on the negative side only the absolute error is small.
        a = np.where((a < -2) & (a > -16), -a, a)
    return Case(f"{name}(a)", {"a": a}, 16 if name == "lgamma" else 4, each=True)


@maker("logaddexp nextafter")
def _(g, name):
    a = g.wide()
    return Case(f"{name}(a, b)", {"a": a, "b": g.rng.permutation(a)}, 4 if name == "logaddexp" else 0)


@maker("isclose allclose")
def _(g, name):
    a = g.array(NUMBERS)
    b = (a * g.pick(1, 1 + 1e-6, 1.01)).astype(a.dtype)
    return Case(f"{name}(a, b, {g.pick(1e-5, 0.1)}, equal_nan={g.flag()})", {"a": a, "b": b})


@maker("finfo iinfo")
def _(g, name):
    fields = "bits max min eps smallest_normal".split()[: 5 if name == "finfo" else 3]
    a = g.array([*FLOATS, "complex64"] if name == "finfo" else INTEGERS)
    return Case(f"({', '.join(f'{name}(a).{each}' for each in fields)})", {"a": a})


@maker("normal randint permutation")
def _(g, name):
    more = {"normal": "k", "randint": f"k, {g.between(-9, 0)}, {g.between(1, 99)}", "permutation": g.length()}
    return Case(f"{name}({g.between(0, 99)}, {more[name]})", {"k": g.rng.integers(0, 9, g.shape())}, 4)


@maker("nonzero unique unique_counts unique_inverse")
def _(g, name):
    types = EVERY if name == "nonzero" else [*REALS, "bool"]
    return Case(f"{name}(a)", {"a": g.array(types, g.pick(g.shape(), (150, 70)))}, static=False)


@maker("searchsorted isin")
def _(g, name):
    a = np.sort(g.vector(REALS))
    text = "isin(b, a)" if name == "isin" else f'searchsorted(a, b, "{g.pick("left", "right")}")'
    return Case(text, {"a": a, "b": np.round(g.array(a.dtype))})


@maker("sort argsort")
def _(g, name):
    a = g.array([*REALS, "bool"])
    return Case(f"{name}(a, {g.pick(None, g.axis(a), g.axis(a))}, descending={g.flag()})", {"a": a})


@maker("top_k")
def _(g, name):
    a = g.array(REALS, g.pick(g.shape(), g.shape(), (g.between(16384, 30000),), (2, 17000)))
    axis = g.axis(a)
    return Case(f"top_k(a, {g.between(0, min(50, a.shape[axis]))}, {axis})", {"a": a})


@maker("sum prod mean any all count_nonzero var std nansum nanmean min max nanmin nanmax logsumexp")
def _(g, name):
    ordered = name.endswith(("min", "max", "logsumexp"))
    a = g.array(REALS if ordered else EVERY, g.shape(1, 2) if name == "prod" else None)
    more = f", ddof={g.between(0, 1)}" if name in ("var", "std") else ""
    return Case(f"{name}(a, {g.reducing(a)}{more})", {"a": a}, 16)


@maker("argmin argmax")
def _(g, name):
    a = g.array(REALS)
    return Case(f"{name}(a, axis={g.pick(None, g.axis(a))}, keepdims={g.flag()})", {"a": a})


@maker("median quantile")
def _(g, name):
    a = g.array(REALS, g.pick(g.shape(least=1), g.shape(least=1), (g.between(16384, 30000),)))
    # NumPy's interpolation makes a NaN of an infinity.
    a = np.where(np.isinf(a), 0, a).astype(a.dtype) if name == "quantile" else a
    q = g.pick("0, ", "1, ", f"{g.rng.random()}, ", "q, ") if name == "quantile" else ""
    return Case(f"{name}(a, {q}{g.reducing(a)})", {"a": a, "q": g.rng.random(g.shape(1, 1, least=1))}, 8)


@maker("cov corrcoef")
def _(g, name):
    shape = g.pick((9,), (2, 6), (4, 5))
    arrays = {name: g.array(NUMBERS, shape, special=False) for name in "ab"}
    return Case(f"{name}(a, {g.pick('b', None)}, rowvar={g.flag()})", arrays, 64)


@maker("histogram")
def _(g, name):
    a = g.array(REALS, g.pick(g.shape(), (40000,)))
    bins = g.pick(g.between(1, 12), f"{g.between(1, 12)}, range=(-2, 4)", "e")
    arrays = {"a": a, "e": np.unique(np.append(g.array("int8", (5,)), [-3, 3])), "w": g.rng.random(a.shape)}
    text = f"histogram(a, {bins}, weights={g.pick('w', None)}, density={g.flag()})"
    # NumPy takes weighted counts as differences of one long running sum.
    return Case(text, arrays, 1000 if "=w" in text else 8, static=False)


@maker("bincount")
def _(g, name):
    a = abs(g.array(INTEGERS[:7], (g.pick(g.length(1), 40000),)))
    text = f"bincount(a, {g.pick('w', None)}, {g.length()})"
    return Case(text, {"a": a, "w": g.rng.random(a.shape)}, 64, static=False)


@maker("cumprod diff")
def _(g, name):
    a = g.array(shape=g.shape(1, 2))
    more = f"{g.between(0, 3)}, {g.axis(a)}{g.pick('', ', prepend=a', ', append=a')}"
    more = more.replace("0,", "1,", 1) if "=" in more and more[0] == "0" else more
    return Case(f"{name}(a, {g.pick(None, g.axis(a)) if name == 'cumprod' else more})", {"a": a}, 16)


@maker("interp")
def _(g, name):
    xp = np.unique(g.vector(REALS, special=False, least=1))
    arrays = {
        "x": g.array(REALS),
        "xp": np.append(xp, xp[-1] + 1),
        "fp": g.array(NUMBERS, (len(xp) + 1,), False),
    }
    return Case(f"interp(x, xp, fp{g.pick('', ', -7, 9.5')})", arrays, 8)


@maker("convolve outer")
def _(g, name):
    a = g.vector(NUMBERS)
    mode = f', "{g.pick("full", "same", "valid")}"' if name == "convolve" else ""
    return Case(f"{name}(a, b{mode})", {"a": a, "b": g.array(a.dtype, g.shape(1, 1))}, 16)


@maker("matmul @")
def _(g, name):
    batch, (m, k, n) = g.shape(1, 2), g.pick(g.shape(3, 3), g.shape(3, 3), (33, 32, 34))
    batch = batch[:1] if m > 30 else batch
    a = g.array(NUMBERS, g.pick((*batch, m, k), (*g.narrowed(batch), m, k), (m, k), (k,)), False)
    b = g.array(a.dtype, g.pick((*batch, k, n), (*g.narrowed(batch), k, n), (k, n), (k,)), False)
    return Case("a @ b" if name == "@" else "matmul(a, b)", {"a": a, "b": b}, 64)


@maker("cross")
def _(g, name):
    a = g.array(NUMBERS, (*g.shape(0, 2), 3))
    if g.flag():
        return Case("cross(a, b, axis=0)", {"a": a.T, "b": g.array(a.dtype, a.T.shape)}, 16)
    return Case("cross(a, b)", {"a": a, "b": g.array(a.dtype, (*g.narrowed(a.shape[:-1]), 3))}, 16)


@maker("einsum")
def _(g, name):
    text = g.pick(
        *"ij->ji ii->i ii ij-> i,i i,j ij,jk ij,jk->ki bij,bjk->bik ij,ij->i ij,jk,kl->il iij,jk->ik".split(),
        *"...i,...i->... ...ij,jk i...->... Ba,ab ijk,j->ki i,i,i->i ij,kl->".split(),
    )
    lengths, dtype = {letter: (g.length(),) for letter in "abijklB"} | {".": g.shape(0, 1)}, g.pick(*NUMBERS)
    terms = text.split("->")[0].replace("...", ".").split(",")
    arrays = {n: g.array(dtype, sum(map(lengths.get, term), ()), False) for n, term in zip("abc", terms)}
    return Case(f'einsum("{text}", {", ".join(arrays)})', arrays, 256)


@maker("norm")
def _(g, name):
    a = g.array(NUMBERS, g.shape(least=1), special=False)
    if a.dtype in ("float32", "complex64") and g.flag():
        a *= g.pick(1e30, 1e-30)
    axis, order = g.pick((None, None), (g.axis(a), g.pick(None, 0, 1, 2, 3, -1, "inf", "-inf")))
    if a.ndim > 1 and g.flag():
        axis, order = g.axes(a, a.ndim)[:2], g.pick('"fro"', '"nuc"', 1, -1, 2, -2, "inf", "-inf")
    return Case(f"norm(a, {order}, {axis}, {g.flag()})", {"a": a}, 32)


def ratio(residual, scale, like):
    """LAPACK accepts a residual of up to 30 of these units."""
    size = np.abs(residual).sum(-2).max(-1, initial=0)
    unit = (
        np.abs(scale).sum(-2).max(-1, initial=0) * max(1, *like.shape[-2:]) * float(np.finfo(like.dtype).eps)
    )
    return np.max(np.where(size == 0, 0, size / unit), initial=0)


def orthonormal(q, like):
    identity = np.eye(q.shape[-1])
    return ratio(q.mT.conj() @ q - identity, identity, like)


def holds(truths):
    return 0 if np.all(truths) else np.inf


@maker("linalg.solve linalg.solve_triangular linalg.inv")
def _(g, name):
    n = g.side()
    a = g.matrices(g.pick(*FACTORED), n, n, ("full", "ill", "scaled"))
    b = g.array(a.dtype, g.pick((n,), (n, g.length()), (*a.shape[:-2], n, g.between(1, 20))), False)
    matrix, text = a.astype("complex128"), "(a, b)"
    if name == "linalg.inv":
        b, text = np.eye(n), "(a)"
    elif name == "linalg.solve_triangular":
        lower = g.flag()
        a = (
            g.matrices(a.dtype, n, n, ("full",)).reshape(-1, n, n)[:1].sum(0) + 3 * np.eye(n, dtype=a.dtype)
            if n
            else np.eye(0)
        )
        b = g.array(a.dtype, g.pick((n,), (n, 3)), False)
        matrix, text = (np.tril if lower else np.triu)(a), f"(a, b, lower={lower})"

    def residuals(x):
        columns, sides = (x[..., None], b[:, None]) if b.ndim == 1 else (x, b)
        return [ratio(matrix @ columns - sides, abs(matrix) @ abs(columns), a)]

    return Case(name + text, {"a": a, "b": b}, residuals=residuals)


@maker("linalg.det linalg.slogdet linalg.matrix_power")
def _(g, name):
    n = g.side()
    a = g.matrices(g.pick(*FACTORED), n, n, ("full", "full", "equal"))
    power = f", {g.between(-2, 5)}" if name == "linalg.matrix_power" else ""
    return Case(f"{name}(a{power})", {"a": a}, 40 * (n + 1))


@maker("linalg.cholesky")
def _(g, name):
    n = g.side()
    root = g.matrices(g.pick(*FACTORED), n, n, ("full", "ill"))
    a = root @ root.mT.conj() + np.eye(n, dtype=root.dtype) * g.pick(1e-3, 1e-3, 1e-3, -20)
    upper = g.flag()

    def residuals(factor):
        lower = factor.mT.conj() if upper else factor
        return [ratio(lower @ lower.mT.conj() - a, a, a), holds(lower == np.tril(lower))]

    half = (np.triu if upper else np.tril)(a)
    return Case(f"linalg.cholesky(a, upper={upper})", {"a": half}, residuals=residuals)


@maker("linalg.qr")
def _(g, name):
    a = g.matrices(g.pick(*FACTORED), g.side(), g.side())
    return Case(
        "linalg.qr(a)",
        {"a": a},
        residuals=lambda q, r: [ratio(q @ r - a, a, a), orthonormal(q, a), holds(r == np.triu(r))],
    )


@maker("linalg.eigh")
def _(g, name):
    n, dtype = g.side(), g.pick(*FACTORED)
    root = g.matrices(dtype, n, n)
    a = g.pick(root + root.mT.conj(), g.matrices(dtype, n, n, ("ill", "deficient")))
    a = a if np.array_equal(a, a.mT.conj()) else (a @ a.mT.conj() + (a @ a.mT.conj()).mT.conj()) / 2

    def residuals(w, v):
        return [ratio(v * w[..., None, :] @ v.mT.conj() - a, a, a), orthonormal(v, a), holds(np.diff(w) >= 0)]

    return Case("linalg.eigh(a)", {"a": np.tril(a)}, residuals=residuals)


@maker("linalg.svd")
def _(g, name):
    a = g.matrices(g.pick(*FACTORED), g.side(), g.side())

    def residuals(u, s, vh):
        ordered = holds(np.diff(s, append=0) <= 0)
        return [ratio(u * s[..., None, :] @ vh - a, a, a), orthonormal(u, a), orthonormal(vh.mT, a), ordered]

    return Case("linalg.svd(a)", {"a": a}, residuals=residuals)


@maker("linalg.pinv linalg.lstsq")
def _(g, name):
    m, n = g.side() or 1, g.side() or 1
    a = g.matrices(g.pick(*FACTORED), m, n, ("full", "deficient", "equal"))
    if name == "linalg.pinv":
        return Case("linalg.pinv(a, rtol=0.001)", {"a": a}, 40 * (m + n))
    arrays = {"a": a.reshape(-1, m, n)[:1].sum(0), "b": g.array(a.dtype, g.pick((m,), (m, 2)), False)}
    return Case("linalg.lstsq(a, b, 0.001)", arrays, 40 * (m + n), static=False)


@maker("fft.fft fft.ifft fft.rfft fft.irfft")
def _(g, name):
    types = ["int32", "float32", "float64"] + ([] if name == "fft.rfft" else FACTORED)
    n = g.pick(g.between(1, 70), g.between(1, 70), g.between(70, 1300), 2 ** g.between(1, 12))
    a = g.array(types, g.pick((n,), (n,), (g.length(), n), (n, 9, 1)) if n < 300 else (n,), False)
    length = g.pick(None, None, g.between(1, 40))
    return Case(f'{name}(a, {length}, {g.axis(a)}, "{g.pick("backward", "ortho", "forward")}")', {"a": a}, 32)


@maker("fft.fftn fft.ifftn fft.rfftn fft.irfftn")
def _(g, name):
    a = g.array(["float32", "float64"] if name == "fft.rfftn" else FACTORED, g.shape(least=2), False)
    axes = g.pick(None, g.axes(a, 1))
    lengths = g.pick(None, axes and tuple(g.length(1) for _ in axes))
    return Case(f"{name}(a, {lengths}, {axes})", {"a": a}, 32)


@maker("fft.fftfreq fft.rfftfreq")
def _(g, name):
    return Case(f"{name}({g.between(1, 30)}, {g.pick(1, 0.1)})", ulps=2)


@maker("fft.fftshift fft.ifftshift")
def _(g, name):
    a = g.array()
    return Case(f"{name}(a, {g.pick(None, g.axis(a), g.axes(a, 1))})", {"a": a})


@maker("sparse.from_triplets sparse.to_dense")
def _(g, name):
    (m, n), count, dtype = g.shape(2, 2, least=1), g.between(0, 30), g.pick(*FACTORED, "int64")
    arrays = {"i": g.rng.integers(0, m, count), "j": g.rng.integers(0, n, count)}
    arrays |= {"v": g.array(dtype, (count,), False), "x": g.array(dtype, g.pick((n,), (n, 2)), False)}
    matrix = f"sparse.from_triplets(i, j, v, {(m, n)})"
    text = (
        g.pick(f"{matrix} @ x", f"x.T @ {matrix}.T") if name.endswith("s") else f"sparse.to_dense({matrix}.T)"
    )
    return Case(text, arrays, 64, static=False)


@maker("sparse.cg")
def _(g, name):
    n = g.between(1, 30)
    root = g.array(g.pick("float64", "complex128"), (n, n), False) * (g.rng.random((n, n)) < 0.2)
    a = root @ root.T.conj() + np.eye(n)
    i, j = np.nonzero(a)
    arrays = {"i": i, "j": j, "v": a[i, j], "b": g.array(a.dtype, (n,), False)}
    return Case(f"sparse.cg(sparse.from_triplets(i, j, v, {(n, n)}), b)", arrays, 1e7, static=False)
