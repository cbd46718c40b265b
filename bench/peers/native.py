"""The rows whose peers are compiled libraries, in environment-native.yml. Each group's docstring names its peer."""
import ctypes
import gzip
import os
import subprocess
from pathlib import Path

from harness import DATA, HERE, aligned, at, np, repeated, text
from numpy.lib.stride_tricks import sliding_window_view

FASHION = Path("/usr/share/datasets/fashion-mnist")  # Debian's dataset-fashion-mnist
ZERO, REFLECT = 0, 1


def fft(r):
    """The faster of MKL and FFTW."""
    pick = lambda *sizes: (sizes[r.seed % len(sizes)],)
    cases = [(0, shape, 1) for shape in (pick(64, 32, 128), pick(256, 512), pick(1024, 2048), pick(4096, 16384), pick(65536, 1 << 17),
                                         (1 << 20,), pick(1000, 1200, 960), pick(1009, 2003), pick(44100, 48000), 2 * pick(256, 128), (64, 64, 64))]
    cases += [(1, shape, 1) for shape in (pick(512, 256), pick(1024, 2048), pick(4096, 8192), 2 * pick(256, 512))]
    cases += [(0, pick(8, 16), 1024), (0, pick(100, 60), 256), (1, pick(400, 320), 100)]
    ratios = []
    for real, shape, rows in cases:
        for T, C in ((np.float64, np.complex128), (np.float32, np.complex64)):
            single, x = int(T == np.float32), aligned((rows, *shape), T if real else C)
            y = aligned((rows, *shape[:-1], shape[-1] // 2 + 1 if real else shape[-1]), C)
            longs, ints = np.array(shape), np.array(shape, np.int32)
            mkl = ctypes.c_void_p(r.c.mkl_plan(single, real, len(shape), at(longs), ctypes.c_long(rows)))
            fftw = ctypes.c_void_p(r.c.fftw_make(single, real, len(shape), at(ints), rows, at(x), x[0].size, at(y), y[0].size))
            x.view(T)[...] = r.rng.standard_normal(x.view(T).shape)
            r.prepare("real fft" if real else "fft", x.view(T).reshape(1, -1), Shape=shape)
            name = f"{'real ' * real}FFT of {text(shape)}{f', {rows} rows' * (rows > 1)}, {T.__name__}"
            ratios.append(r.row(name, 0.9, [lambda n: r.c.mkl_run(mkl, at(x), at(y), n), lambda n: r.c.fftw_run(fftw, single, n)],
                                lambda: y.view(T), 50 * np.finfo(T).eps))
    r.report("FFT, geometric mean", np.exp(np.log(ratios).mean()), 1.2)


def conv(r):
    """OpenCV's fastest call at the same depth, and SciPy's overlap-add."""
    import cv2
    from scipy.signal import oaconvolve
    cv2.setNumThreads(1)
    edge = {"borderType": cv2.BORDER_REFLECT}
    for channels in (1, 3):
        u = r.rng.integers(0, 256, (r.about(1080), r.about(1920), channels), np.uint8).squeeze()
        x, name = u.astype(np.float32), text(u.shape)
        y, v = x.copy(), u.copy()
        for n, floats, whole in ((3, 1.1, 1), (5, 1.3, 1.2), (9, 2, 2)):
            taps = cv2.getGaussianKernel(n, 1).ravel()
            blur = {"channels": channels, "Taps": [list(taps)] * 2, "Edge": REFLECT}
            r.prepare("separable", x[None], **blur)
            r.row(f"blur {name}, {n} taps, float32", floats, [repeated(lambda: cv2.GaussianBlur(x, (n, n), 1, y, **edge)), repeated(
                lambda: cv2.sepFilter2D(x, -1, taps.astype("f4"), taps.astype("f4"), y, **edge))], lambda: y, 1e-4)
            calls = [("image", "ApplyImage", whole)] + [("adapters", "FromImage, Apply, ToImage", 0.4)] * (n == 9)
            for op, call, target in calls:
                r.prepare(op, x[None], **blur)
                r.row(f"blur {name}, {n} taps, 8 bits: {call}", target,
                      [repeated(lambda: cv2.GaussianBlur(u, (n, n), 1, v, **edge))], lambda: v, 2.01 / 255)
        for n in (3, 5):
            h = r.rng.random((n, n), np.float32)
            r.prepare("filter", x[None], h[None], channels=channels, Edge=REFLECT)
            r.row(f"filter {name}, {n}x{n}, float32", 1.2, [repeated(lambda: cv2.filter2D(x, -1, h[::-1, ::-1].copy(), y, **edge))], lambda: y, 1e-4)
    x = r.rng.standard_normal(r.about(1 << 20))
    for n in (r.about(300) | 1, r.about(1000) | 1, r.about(10000) | 1):
        h = r.rng.random(n)
        r.prepare("separable", x[None], Taps=[list(h)], Edge=ZERO)
        r.row(f"Separable, {n} taps on {len(x)} values", 3, [repeated(lambda: oaconvolve(x, h, "same"))], lambda: oaconvolve(x, h, "same"), 1e-9)


def small_pictures(r):
    """OpenCV's sepFilter2D, and for IMED scipy.ndimage with a dot product."""
    import cv2
    from scipy import ndimage
    cv2.setNumThreads(1)
    for T in (np.float64, np.float32):
        a, b = r.rng.standard_normal((2, 384, 256)).astype(T)
        delta, rows, both = (np.empty_like(a) for _ in range(3))
        for n in (5, 9, 31):
            taps = cv2.getGaussianKernel(n, n / 6).ravel().astype(T)
            r.prepare("separable", a[None], Taps=[taps.tolist()] * 2, Edge=ZERO)
            r.row(f"blur 384x256, {n} taps, {T.__name__}", 2,
                  [repeated(lambda: cv2.sepFilter2D(a, -1, taps, taps, both, borderType=cv2.BORDER_CONSTANT))], lambda: both, 1e-4)
        radius = 6 if T is np.float64 else 4  # the least that is as accurate as simdist promises
        g = np.exp(-np.arange(-radius, radius + 1) ** 2 / 2) / np.sqrt(2 * np.pi)

        def imed():
            np.subtract(a, b, out=delta)
            ndimage.correlate1d(delta, g, 1, output=rows, mode="constant")
            ndimage.correlate1d(rows, g, 0, output=both, mode="constant")
            return np.sqrt(np.vdot(delta, both))
        r.prepare("distance", a[None], b[None], Metric="imed")
        r.row(f"IMED of 384x256, {T.__name__}", 20, [repeated(imed)], imed, 1e-4)


def jpeg(r):
    """github.com/disintegration/imaging, from one JPEG to another."""
    for line in subprocess.check_output([r.build(HERE / "imaging")], text=True, env=os.environ | {"GOMAXPROCS": "1"}).splitlines():
        name, ours, peer = line.split("\t")
        r.report(name, float(peer) / float(ours), 1, float(ours))


def dataset(name):
    if name == "USPS":
        return [np.load(DATA / f"usps_{part}.npz")["x"].reshape(-1, 256) for part in ("train", "test")]
    return [np.frombuffer(gzip.open(FASHION / f"{part}-images-idx3-ubyte.gz").read(), np.uint8, offset=16).reshape(-1, 784).astype("f4")
            for part in ("train", "t10k")]


def neighbours(r):
    """FAISS's exact index on MKL, in float32. Both sides build their index and then search it."""
    import faiss
    noise = [r.rng.standard_normal((r.about(n), 96), np.float32) for n in (50000, 2000)]
    for name, (items, queries), targets in (("USPS", dataset("USPS"), {1: 1.5, 10: 1.3, 100: 1}),
                                            ("Fashion-MNIST", dataset("Fashion-MNIST"), {1: 4, 100: 2.5}),
                                            ("noise of 96 values", noise, {1: 1, 100: 1})):
        items = items[r.rng.permutation(len(items))]
        for k, target in targets.items():
            found = []

            def search():
                index = faiss.IndexFlatL2(items.shape[1])
                index.add(items)
                found[:] = [index.search(queries, k)[0]]
            r.prepare("nearest", items, queries, K=k)
            r.row(f"{k} nearest, {name}", target, [repeated(search)], lambda: np.sqrt(np.maximum(found[0], 0)), 2e-3)


def matrices(r):
    """NumPy on MKL: a product, the norms and a root, with no guard against cancellation."""
    for name in ("USPS", "Fashion-MNIST"):
        for T in (np.float64, np.float32):
            x = dataset(name)[0][:r.about(4000)].astype(T)
            for a, b in ((x, x), (x[:2000], x[2000:])):
                def distances():
                    d = a @ b.T
                    d *= -2
                    d += (a * a).sum(1)[:, None]
                    d += (b * b).sum(1)
                    return np.sqrt(np.maximum(d, 0, out=d), out=d)
                r.prepare("matrix", a, None if a is b else b)
                r.row(f"{'square' if a is b else 'cross'} matrix, {name}, {T.__name__}", 1, [repeated(distances)], distances, 2e-3,
                      lambda d: np.triu(d.reshape(len(a), -1), 1))


def profiles(r):
    """The covariance recurrence of SCAMP, in vector C of our own, with indices and no guard against drift."""
    window, n = r.about(100), r.about(16384)

    def recurrence(a, b):
        size, tables = max(len(a), len(b)) + 200, []
        for x in (a, b):
            t, count, mean = np.zeros((7, size)), len(x) - window + 1, np.convolve(x, np.ones(window) / window, "valid")
            t[0, :len(x)], t[1, :count], t[4], t[5] = x, mean, np.nan, -2
            t[2, 1:count] = (x[window:] - x[:count - 1]) / 2
            t[3, 1:count] = x[window:] - mean[1:] + x[:count - 1] - mean[:-1]
            t[4, :count] = 1 / (sliding_window_view(x, window).std(1) * window ** 0.5)
            tables.append((t, count))
        for (p, i), (q, j) in (tables, tables[::-1]):
            r.c.join(at(p), at(q), i, j, size, window)
        return np.sqrt(np.maximum(2 * window * (1 - np.concatenate([t[5, :count] for t, count in tables])), 0))

    real = np.loadtxt(DATA / "nab/machine_temperature.csv", delimiter=",", skiprows=1, usecols=1)
    for name, x, targets in (("a random walk", r.rng.standard_normal(2 * n).cumsum(), (1.3, 1)), ("machine temperature", real, (1.3, 1)),
                             ("a sawtooth", np.arange(2.0 * n) % 1000 / 10, (1, 0.5))):
        a, b = np.array_split(x, 2)
        for op, target, want in (("distance", targets[0], lambda: np.sort(recurrence(a, b))[int(np.ceil(0.05 * len(x)))]),
                                 ("profiles", targets[1], lambda: recurrence(a, b))):
            r.prepare(op, a[None], b[None], Metric="mpdist", Options={"Window": [window], "Alpha": 0.05, "ZNorm": True})
            r.row(f"z-normalised MPdist, {op}, {name}", target, [repeated(lambda: recurrence(a, b))], want, 1e-2)


def sums(r):
    """NumPy on MKL: tiled products with the norms folded in, exp in place, and symmetry used."""
    def cloud(x, channels, window, znorm, taper):
        x = x if channels > 1 else x[..., None]
        axes = x.ndim - 1
        w = sliding_window_view(x, (window,) * axes, tuple(range(axes))).reshape(-1, channels, window ** axes)
        if znorm:
            w = (w - w.mean(2, keepdims=True)) / w.std(2, keepdims=True)
        if taper:
            root = np.exp(-(np.arange(window) - (window - 1) / 2) ** 2 / 4 / taper ** 2)
            w = w * (root if axes == 1 else np.outer(root, root).ravel()).astype(x.dtype)
        return w.reshape(len(w), -1)

    def mean_kernel(x, y, same):
        halves = [-(v * v).sum(1, keepdims=True) / 2 for v in (x, y)]
        x, y, total = np.hstack([x, halves[0], np.ones_like(halves[0])]), np.hstack([y, np.ones_like(halves[1]), halves[1]]), 0.0
        for i in range(0, len(x), 256):
            for j in range(i if same else 0, len(y), 256):
                tile = x[i:i + 256] @ y[j:j + 256].T
                total += float(np.exp(tile, out=tile).sum(1).sum()) * (2 if same and j > i else 1)
        return total / len(x) / len(y)

    double, single = np.float64, np.float32
    for shape, channels, window, znorm, tapered, T, target in (
            ((8000,), 1, 32, 0, 0, double, 5), ((8000,), 1, 32, 1, 0, double, 4), ((8000,), 1, 32, 1, 0, single, 3),
            ((8000,), 1, 128, 1, 1, double, 1.2), ((4000,), 3, 32, 1, 0, double, 4), ((4000,), 12, 32, 1, 1, double, 1.1),
            ((4000,), 128, 1, 0, 0, double, 1.2), ((4000,), 512, 1, 0, 0, single, 1.1), ((64, 64), 1, 4, 0, 0, double, 2.5),
            ((64, 64), 1, 4, 1, 0, single, 1.5), ((64, 64), 3, 8, 1, 1, double, 1.1), ((20, 20, 20), 1, 4, 1, 0, double, 1.5)):
        shape, taper = tuple(map(r.about, shape)), window / 4 * tapered
        pair = r.rng.standard_normal((2, *shape, channels)).astype(T).squeeze()
        h = float(np.sqrt((cloud(pair[0], channels, window, znorm, taper) ** 2).sum(1).mean()) / 2)

        def mmd():
            x, y = (cloud(v, channels, window, znorm, taper) / h for v in pair)
            return (mean_kernel(x, x, True) + mean_kernel(y, y, True) - 2 * mean_kernel(x, y, False)) ** 0.5
        r.prepare("distance", pair[:1], pair[1:], channels=channels, Metric="mmd",
                  Options={"Window": [window], "Bandwidth": h, "ZNorm": bool(znorm), "Taper": [taper] * tapered})
        r.row(f"MMD of {text(pair.shape[1:])}, window {window}{', znorm' * znorm}{', taper' * tapered}, {T.__name__}", target,
              [repeated(mmd)], mmd, 1e-8 if T is double else 1e-3)
    paces = {}
    for count, length in ((8, 4000), (400, r.about(100)), (1000, r.about(24))):
        r.prepare("matrix", r.rng.standard_normal((count, length)), Metric="kdiff", Options={"Window": [5], "Bandwidth": 1, "Alpha": 0.2})
        paces[length] = (count * (length - 4)) ** 2 / r.times()[0]
    for length, target in zip(list(paces)[1:], (0.7, 0.35)):
        r.report(f"kdiff matrix of series of {length}: its pace over that at 4000", paces[length] / paces[4000], target)


def dtw(r):
    """Two-row DTW in C, and a search in C with LB_Keogh and early abandoning."""
    a, b = r.rng.standard_normal((2, r.about(100000))).cumsum(1)
    for band, target in ((2, 1), (r.about(10), 1.3), (r.about(100), 4)):
        pair = lambda: r.c.dtw(at(a), at(b), len(a), band)
        r.prepare("distance", a[None], b[None], Metric="dtw", Band=band)
        r.row(f"DTW of two series of {len(a)}, band {band}", target, [repeated(pair)], pair, 1e-9)
    for name in ("GunPoint", "Trace", "CBF"):
        items, queries = (np.loadtxt(DATA / f"ucr/{name}_{part}.tsv")[:, 1:].copy() for part in ("TEST", "TRAIN"))
        n, out = items.shape[1], np.zeros(len(queries))
        r.prepare("nearest", items, queries, Metric="dtw", Band=n // 20, K=1)
        r.row(f"nearest by DTW, {name}, band 5%", 1.3,
              [repeated(lambda: r.c.dtw_nearest(at(items), len(items), at(queries), len(queries), n, n // 20, at(out)))], lambda: out, 1e-9)


GROUPS = (fft, conv, small_pictures, jpeg, neighbours, matrices, profiles, sums, dtw)
