"""The work of derivatives.hed, in JAX."""

import math
import sys
import time

import jax
import jax.numpy as jnp
import numpy as np
from jax.nn import logsumexp

jax.config.update("jax_enable_x64", True)
jax.config.update("jax_platforms", "cpu")


def uniform(shape, salt, low=-0.5, span=1.0, dtype=np.float64):
    h = (np.arange(math.prod(shape)) + salt * 7919).astype(np.uint32) * np.uint32(2654435761)
    h = (h ^ (h >> 15)) * np.uint32(2246822519)
    return (low + span * ((h >> 8) / 16777216.0)).astype(dtype).reshape(shape)


def gmm():
    n, d, k = 10_000, 16, 25

    def posterior(p, x):
        factors = jnp.tril(p["lower"], -1) + jnp.exp(p["diagonal"])[:, :, None] * jnp.eye(d)
        log_det = p["diagonal"].sum(axis=1)
        z = jnp.einsum("kij,knj->kni", factors, x - p["mean"][:, None])
        scores = (p["weight"] + log_det)[:, None] - 0.5 * jnp.sum(z**2, axis=2)
        prior = 2 * log_det.sum() - 0.5 * jnp.sum(factors**2)
        return logsumexp(scores, axis=0).sum() - n * logsumexp(p["weight"]) + prior

    p = {
        "diagonal": uniform((k, d), 1),
        "lower": uniform((k, d, d), 2),
        "mean": uniform((k, d), 3),
        "weight": uniform((k,), 4),
    }
    return posterior, p, uniform((n, d), 5, -1.0, 2.0)


def lse():
    return lambda x, _: logsumexp(x), uniform((2_500_000,), 1, -5.0, 10.0), None


def llsq():
    def misfit(coefficients, t):
        return 0.5 * jnp.sum((jnp.sign(t) - jnp.polyval(coefficients, t)) ** 2)

    return misfit, uniform((128,), 1), np.linspace(-1, 1, 32_768)


def ode():
    n, steps = 10_000, 100
    h = 2 / steps

    def final(rate, y):
        def slope(y):
            return rate * jnp.concatenate([jnp.ones(1), y[:-1]])

        def step(y, _):
            k1 = slope(y)
            k2 = slope(y + h / 2 * k1)
            k3 = slope(y + h / 2 * k2)
            k4 = slope(y + h * k3)
            return y + h / 6 * (k1 + 2 * k2 + 2 * k3 + k4), None

        return jnp.sum(jax.lax.scan(step, y, length=steps)[0] ** 2)

    return final, uniform((n,), 1, 0.0), uniform((n,), 2)


def rotated(axis, x):
    square = jnp.sum(axis**2)
    angle = jnp.sqrt(jnp.where(square == 0, 1.0, square))  # The root of 0 would make the gradient NaN.
    u = axis / angle
    cos, sin = jnp.cos(angle), jnp.sin(angle)
    turned = x * cos + jnp.cross(u, x) * sin + u * (jnp.sum(u * x) * (1 - cos))
    return jnp.where(square == 0, x + jnp.cross(axis, x), turned)


def reproject(camera, point, feature):
    x = rotated(camera[0:3], point - camera[3:6])
    flat = x[0:2] / x[2]
    r2 = jnp.sum(flat**2)
    pixel = flat * (camera[6] * (1 + camera[9] * r2 + camera[10] * r2**2)) + camera[7:9]
    return jnp.sum((pixel - feature) ** 2)


def ba():
    cameras, points, n = 300, 50_000, 200_000

    def misfit(p, seen):
        gathered = p["cameras"][seen["camera"]], p["points"][seen["point"]]
        return jax.vmap(reproject)(*gathered, seen["feature"]).sum()

    p = {"cameras": uniform((cameras, 11), 1), "points": uniform((points, 3), 2) + [0, 0, 4]}
    p["cameras"][:, 6] += 2
    seen = {
        "camera": (cameras * uniform((n,), 3, 0.0)).astype(np.int32),
        "point": (points * uniform((n,), 4, 0.0)).astype(np.int32),
        "feature": uniform((n, 2), 5),
    }
    return misfit, p, seen


def mlp():
    n = 1024

    def loss(w, batch):
        hidden = jnp.tanh(jnp.tanh(batch["x"] @ w["a1"] + w["b1"]) @ w["a2"] + w["b2"])
        logits = hidden @ w["a3"] + w["b3"]
        return jnp.mean(logsumexp(logits, axis=1) - jnp.sum(logits * batch["y"], axis=1))

    shapes = {"a1": (784, 256), "a2": (256, 256), "a3": (256, 10), "b1": (256,), "b2": (256,), "b3": (10,)}
    w = {name: uniform(shapes[name], salt, -0.125, 0.25, np.float32) for salt, name in enumerate(shapes, 1)}
    batch = {
        "x": uniform((n, 784), 7, dtype=np.float32),
        "y": np.eye(10, dtype=np.float32)[np.arange(n) % 10],
    }
    return loss, w, batch


def wave():
    n, steps = 160, 500

    def final(velocity, pulse):
        square = velocity[1:-1, 1:-1] ** 2

        def advance(state, _):
            before, now = state
            u = jnp.pad(now, 1)
            laplacian = u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:] - 4 * now
            return (now, 2 * now - before + square * laplacian), None

        (_, now), _ = jax.lax.scan(advance, (pulse, pulse), length=steps)
        return jnp.sum(now**2)

    x = np.linspace(-1, 1, n - 2)
    return final, uniform((n, n), 1, 0.4, 0.2), np.exp(-50 * (x[:, None] ** 2 + x**2))


def least_time(work, *arguments):
    jax.block_until_ready(work(*arguments))
    times, begin = [], time.perf_counter()
    while len(times) < 5 or time.perf_counter() - begin < 6:
        start = time.perf_counter()
        jax.block_until_ready(work(*arguments))
        times.append(time.perf_counter() - start)
    return min(times)


def checksum(a):
    return np.sum(np.asarray(a) * uniform(a.shape, 9, 0.0))


objectives = {objective.__name__: objective for objective in (gmm, lse, llsq, ode, ba, mlp, wave)}
for name in sys.argv[1:] or objectives:
    f, *inputs = objectives[name]()
    inputs = jax.device_put(inputs)
    function, gradient = jax.jit(f), jax.jit(jax.grad(f))
    print(name, "function", least_time(function, *inputs), function(*inputs))
    check = sum(map(checksum, jax.tree.leaves(gradient(*inputs))))
    print(name, "gradient", least_time(gradient, *inputs), check)
