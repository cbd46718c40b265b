"""Writes scipy.json: python generate.py > scipy.json"""
import json

import numpy as np
from scipy import ndimage, signal

PADS = {"constant": "constant", "reflect": "symmetric", "mirror": "reflect", "nearest": "edge", "wrap": "wrap"}
rng = np.random.default_rng(1)
cases = []
for shape, lengths in [
    ([7], [3]), ([7], [4]), ([3], [14]), ([1], [5]), ([2], [9]),
    ([5, 6], [2, 5]), ([1, 4], [3, 2]), ([4, 1], [9, 4]), ([3, 2, 4], [2, 1, 3]),
]:
    x = rng.integers(-9, 10, shape).astype(float)
    taps = [rng.integers(1, 10, k).astype(float) for k in lengths]
    dense = taps[0]
    for t in taps[1:]:
        dense = np.multiply.outer(dense, t)
    for edge, (mode, pad) in enumerate(PADS.items()):
        same = x
        for axis, t in enumerate(taps):
            same = ndimage.convolve1d(same, t, axis, mode=mode)
        results = [same, signal.convolve(np.pad(x, [(k - 1, k - 1) for k in lengths], pad), dense, "valid", "direct")]
        if all(k <= n for k, n in zip(lengths, shape)):
            results.append(signal.convolve(x, dense, "valid", "direct"))
        for size, y in enumerate(results):
            item = lambda a: {"Shape": a.shape, "Data": a.astype(int).ravel().tolist()}
            cases.append({"Size": size, "Edge": edge, "X": item(x), "Taps": [item(t)["Data"] for t in taps], "Y": item(y)})
print("[\n" + ",\n".join(json.dumps(c, separators=(",", ":")) for c in cases) + "\n]")
