"""Prints, for each model in format1/ and format2/, the distance that file_test.go expects.

It works from the definitions, with dense matrices and plain loops in NumPy.
"""
import json
import math
from fractions import Fraction
from functools import reduce
from pathlib import Path

import numpy as np


def item(phase):
    i = np.arange(12 * 10 * 2)
    return (np.sin(0.37 * i * i + phase) * (1 + i % 2) + 0.01 * i).reshape(12, 10, 2)


def prepare(x, gray=False, resize=None, scale=False, deviations=None):
    if gray:
        x = x.mean(-1, keepdims=True)
    for axis, new in enumerate(resize or []):
        fine = np.moveaxis(np.repeat(x, new, axis), axis, 0)
        x = np.moveaxis(fine.reshape(new, -1, *fine.shape[1:]).mean(1), 0, axis)
    return x / deviations if scale else x


def quadratic(delta, filters, wrap):
    offsets = [np.subtract.outer(np.arange(n), np.arange(n)) for n in delta.shape[:2]]
    g = np.kron(*(sum(f(k + turn * len(k)) for turn in (range(-60, 61) if axis in wrap else [0]))
                  for axis, (f, k) in enumerate(zip(filters, offsets))))
    flat = delta.reshape(len(g), -1)
    return math.sqrt(np.sum(flat * (g @ flat)))


def squares(x, y, window, znorm, taper=None, stride=1, sign=1, **_):
    window = np.broadcast_to(window, 2)
    down, across = np.broadcast_to(stride, 2)
    weights = np.ones(window)
    if taper:
        weights = reduce(np.outer, [np.exp(-(np.arange(n) - (n - 1) / 2) ** 2 / (2 * t * t))
                                    for n, t in zip(window, np.broadcast_to(taper, 2))])

    def windows(z):
        w = np.lib.stride_tricks.sliding_window_view(z, window, (0, 1))[::down, ::across].reshape(-1, z.shape[2], weights.size)
        return (w - w.mean(2, keepdims=True)) / w.std(2, keepdims=True) if znorm else w

    return ((windows(x)[:, None] - sign * windows(y)) ** 2 * weights.ravel()).sum((2, 3))


def kernels(x, y, window, bandwidth, stride=1, reach=None, unsigned=False, **rest):
    """The kernel matrices XX, XY and YY, of items of one shape."""
    near = 1
    if reach:
        starts = [np.arange(0, n - w + 1, s) for n, w, s in zip(x.shape, np.broadcast_to(window, 2), np.broadcast_to(stride, 2))]
        near = np.kron(*(np.maximum(0, 1 - abs(np.subtract.outer(s, s)) / r) for s, r in zip(starts, np.broadcast_to(reach, 2))))
    return [near * sum(np.exp(-squares(a, b, window, stride=stride, sign=sign, **rest) / (2 * bandwidth ** 2))
                       for sign in ([1, -1] if unsigned else [1])) for a, b in [(x, x), (x, y), (y, y)]]


def squared_mmd(xx, xy, yy):
    return xx.mean() + yy.mean() - 2 * xy.mean()


def distance(m, x, y):
    name, p, delta = m["metric"], m["parameters"], x - y
    if "weights" in p:
        delta = delta * np.sqrt(p["weights"]["values"]).reshape(*p["weights"]["shape"], 1)
    if name == "ed":
        return np.linalg.norm(delta)
    if name == "imed":
        return quadratic(delta, [lambda k, s=s: np.exp(-k * k / (2 * s * s)) / (math.sqrt(2 * math.pi) * s)
                                 for s in np.broadcast_to(p["sigma"], 2)], p.get("wrap", []))
    if name == "ged":
        return quadratic(delta, [lambda k, r=r: r ** abs(k) for r in np.broadcast_to(p["decay"], 2)], p.get("wrap", []))
    if name == "tdml":
        root = np.sqrt(m["spectrum"]["weights"]).reshape(*m["spectrum"]["shape"], 1)
        return np.linalg.norm(np.fft.ifftn(root * np.fft.fftn(delta, axes=(0, 1)), axes=(0, 1)))
    if name == "xnz":
        return np.linalg.norm(np.array(m["projection"]["basis"]) @ delta.ravel())
    if name == "dtw":
        cost = np.full((len(x) + 1, len(y) + 1), np.inf)
        cost[0, 0] = 0
        for i, j in np.ndindex(len(x), len(y)):
            if abs(i - j) <= p["band"]:
                cost[i + 1, j + 1] = ((x[i] - y[j]) ** 2).sum() + min(cost[i, j], cost[i, j + 1], cost[i + 1, j])
        return math.sqrt(cost[-1, -1])
    if name == "mpdist":
        d = np.sqrt(squares(x, y, **p))
        return np.sort([*d.min(0), *d.min(1)])[math.ceil(p["alpha"] * 2 * x[..., 0].size)]
    if name == "mkmmd":
        return math.sqrt(sum(term["weight"] * squared_mmd(*kernels(x, y, **p, **term)) for term in p["terms"]))
    xx, xy, yy = kernels(x, y, **p)
    if name == "mmd":
        return math.sqrt(squared_mmd(xx, xy, yy))
    of_x, of_y = np.concatenate([xx.mean(1), xy.mean(0)]), np.concatenate([xy.mean(1), yy.mean(0)])
    witness = np.sort(np.abs(np.clip(np.log(of_x / of_y), -64, 64) if p.get("witness") == "relative" else of_x - of_y))
    return witness[int(Fraction(str(p["alpha"])) * len(witness))]  # 0.35 × 180 is 63, not just below


for path in sorted(Path(__file__).parent.glob("format*/*.json")):
    m = json.loads(path.read_text())
    x, y = (prepare(item(phase), **m.get("preparation", {})) for phase in (0, 2))
    print(f'"{path.parent.name}/{path.stem}": {float(distance(m, x, y))!r},')
