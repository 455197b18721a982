"""Holds Heddle's library to NumPy and SciPy; LibraryTest runs it.

usage: compare_library.py write|check FOLDER FIRST_SEED COUNT [PATTERN]

`write` leaves NAME.SEED.hed for each function and seed, with its arguments, and NAME.SEED.kernel.hed
where the call should also work in a kernel. Each saves its results under the name of the way in which
it is run. `check` prints what is wrong with those.
"""

import re
import sys
import warnings
import zlib
from pathlib import Path

import numpy as np
from cases import MAKERS
from inputs import Inputs
from reference import NAMES

# How an array is stored, and the subscripts that get it back.
VIEWS = {
    "": lambda a: a,
    "[::-1]": lambda a: a[::-1],
    "[..., ::2]": lambda a: np.repeat(a, 2, -1),
    ".T": lambda a: a.T,
}
LARGEST_IN_A_KERNEL = 200


def cases(first, count, pattern):
    for seed in range(first, first + count):
        for name, make in MAKERS.items():
            if re.search(pattern, name):
                inputs = Inputs(seed, zlib.crc32(name.encode()))
                yield f"{name}.{seed}", make(inputs), inputs


def expected(case):
    """Whether it is a tuple, and its arrays; or None if NumPy refuses the call."""
    names = NAMES | {name: a.copy() for name, a in case.arrays.items()}
    try:
        exec(case.assigns, names)
        result = eval(case.text, names)
    except (ValueError, IndexError):
        return None
    is_tuple = isinstance(result, tuple)
    return is_tuple, [np.asarray(part) for part in (result if is_tuple else [result])]


def in_heddle(text):
    return re.sub("None|True|False", lambda word: word[0].lower(), text)


def write(folder, label, case, inputs):
    loads = ""
    for name, a in case.arrays.items():
        view = inputs.pick(*VIEWS) if a.ndim else ""
        np.save(folder / f"{label}.{name}.npy", np.ascontiguousarray(VIEWS[view](a)) if a.ndim else a)
        loads += f'{name} = load(folder + "/{label}.{name}.npy"){view}\n'
    names, body = ", ".join(case.arrays), in_heddle(f"{case.assigns}\nresult = {case.text}\n")
    is_tuple, parts = expected(case) or (False, [])
    picks = [f"result[{k}]" if is_tuple else "result" for k in range(max(1, len(parts)))]
    plain = f"fn call({names}) {{{body}return result\n}}\n{loads}result = call({names})\n"
    # A first axis of length 1 lets a scalar be saved too.
    boxes = "".join(f"o{k} = stack(({pick},))\n" for k, pick in enumerate(picks))
    saves = "".join(f'save(f"{{folder}}/{label}.{{way}}.{k}.npy", o{k})\n' for k in range(len(picks)))
    (folder / f"{label}.hed").write_text(plain + boxes + saves)
    if case.static and parts and all(a.size <= LARGEST_IN_A_KERNEL for a in [*parts, *case.arrays.values()]):
        outs = [f"o{k}" for k in range(len(picks))]
        shaped = [f"{name}: {list(a.shape)}" if a.ndim else name for name, a in case.arrays.items()]
        stores = "".join(f"{out}[0] = {pick}\n" for out, pick in zip(outs, picks, strict=True))
        kernel = f"kernel inside[_i]({', '.join(shaped + outs)}) {{{body}{stores}}}\n"
        launch = "".join(f"{out} = zeros_like({out})\n" for out in outs)
        launch += f"inside[1]({', '.join([*case.arrays, *outs])})\n"
        (folder / f"{label}.kernel.hed").write_text(plain + boxes + loads + kernel + launch + saves)


def greatest(a):
    return np.abs(a[np.isfinite(a)].astype("complex128")).max(initial=0)


def difference(case, got, want):
    # NumPy's ranks and counts may be of 32 bits.
    if got.shape != want.shape or (got.dtype != want.dtype and (want.ndim or want.dtype != "int32")):
        return f"is {got.dtype}{got.shape}, not {want.dtype}{want.shape}"
    if case.residuals:
        return None
    is_same = (got == want) | ((got != got) & (want != want))
    if case.ulps and want.dtype.kind in "fc":
        limits = np.finfo(want.dtype)
        scale = abs(want) if case.each else max(map(greatest, [want, *case.arrays.values()]))
        is_same |= np.isfinite(want) & (
            abs(got - want) <= case.ulps * (float(limits.eps) * np.float64(scale) + limits.smallest_subnormal)
        )
    return None if np.all(is_same) else f"has {got[~is_same][:3]}, not {want[~is_same][:3]}"


def same_bits(a, b):
    a, b = (np.where(x != x, np.nan, x) if x.dtype.kind in "fc" else x for x in (a, b))
    return a.dtype == b.dtype and a.shape == b.shape and a.tobytes() == b.tobytes()


def faults(folder, label, case):
    reference = expected(case)
    outcomes = {}
    for log in sorted(folder.glob(f"{label}.*.log")):
        way, error = log.name.split(".")[-2], log.read_text()
        if error or reference is None:
            if not error or reference is not None or not error.startswith(f"{label}.hed:"):
                yield f"{way}: {error or 'gives a result, where NumPy refuses'}"
            continue
        outcomes[way] = [np.load(folder / f"{label}.{way}.{k}.npy")[0] for k in range(len(reference[1]))]
    for way, parts in outcomes.items():
        first = "kernel" if way.startswith("kernel") else "interp"
        if way != first:
            if first in outcomes and not all(map(same_bits, parts, outcomes[first])):
                yield f"{way}: has other bits than {first}"
            continue
        wrong = [text for text in map(difference, [case] * len(parts), parts, reference[1]) if text]
        if case.residuals and not wrong:
            ratios = case.residuals(*(part.astype(np.result_type(part, "float64")) for part in parts))
            wrong = (
                [] if max(ratios) < 30 and not np.isnan(ratios).any() else [f"has the test ratios {ratios}"]
            )
        yield from (f"{way}: {text}" for text in wrong)


def main():
    action, folder, first, count, *pattern = sys.argv[1:]
    warnings.simplefilter("ignore")
    for label, case, inputs in cases(int(first), int(count), "".join(pattern)):
        if action == "write":
            write(Path(folder), label, case, inputs)
        else:
            arguments = ", ".join(f"{name}: {a.dtype}{a.shape}" for name, a in case.arrays.items())
            for fault in faults(Path(folder), label, case):
                print(f"{label}: {case.assigns} {case.text} for {arguments}\n    {fault.rstrip()}")


if __name__ == "__main__":
    main()
