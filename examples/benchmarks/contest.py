"""What the benchmark scripts share: the programs that they run, and the way they are compared."""

import math
import os
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
WORK = Path(tempfile.gettempdir()) / "heddle-peers"
WORKLOADS = "saxpy stencil distance mandelbrot blackscholes nbody matmul histogram spmv".split()
HEDDLE = [ROOT / "heddle", "run", "--backend=cpu"]
GCC = ["gcc", "-O3", "-march=native", "-ffast-math", "-fopenmp"]


def sh(*words):
    return subprocess.check_output([str(word) for word in words], text=True)


class Measured(NamedTuple):
    seconds: float
    peak: float  # Resident memory, in MiB.
    output: str


def measured(command):
    """Runs a whole process, and exits if it fails."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"{command} failed")
    return Measured(time.perf_counter() - start, usage.ru_maxrss / 1024, output)


def conda(program):
    """A program of the environment with Numba, NumPy, JAX and ISPC, which this installs on first use."""
    env = Path(os.environ.get("PEERS_ENV", WORK / "env"))
    # Numba reaches BLAS through SciPy.
    packages = ["python=3.12", "numba", "scipy", "pandas", "ispc", "jax=0.10", "jaxlib=0.10.*=cpu*"]
    installed = {path.name.rsplit("-", 2)[0] for path in env.glob("conda-meta/*.json")}
    if not {package.split("=")[0] for package in packages} <= installed:
        action = "install" if installed else "create"
        sh("micromamba", action, "-y", "-q", "-p", env, "-c", "conda-forge", *packages)
    return env / "bin" / program


def jdk(program):
    return Path(sh(ROOT / ".ci/find-jdk").strip()) / "bin" / program


def built(source):
    """A C program, compiled as the peers are."""
    WORK.mkdir(exist_ok=True)
    sh(*GCC, source, "-o", WORK / source.stem, "-lm")
    return WORK / source.stem


def best(commands, rounds):
    """Runs the commands in turn. Each line that one prints ends in seconds and a checksum, and may
    start with a name. Gives each command's best seconds by name, and exits if checksums differ."""
    times = [{} for _ in commands]
    checks = {}
    for _ in range(rounds):
        for command, own in zip(commands, times, strict=True):
            for line in sh(*command).splitlines():
                *words, seconds, check = line.split()
                name = " ".join(words)
                own[name] = min(own.get(name, math.inf), float(seconds))
                if not math.isclose(float(check), checks.setdefault(name, float(check)), rel_tol=1e-5):
                    raise SystemExit(f"results differ: {checks[name]}, but `{line}` from {command}")
    return times


def heading(first, second):
    print(f"\n{'ms':28}{first:>16}{second:>16}{'ratio':>8}")


def row(name, first, second):
    print(f"{name:28}{first * 1e3:16.4g}{second * 1e3:16.4g}{first / second:8.2f}", flush=True)


def table(contestants, rounds):
    """Prints the times of two commands, given by name, side by side."""
    heading(*contestants)
    first, second = best(list(contestants.values()), rounds)
    for name in first:
        row(name, first[name], second[name])
