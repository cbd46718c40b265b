"""The rows with no peer: how our own time changes with threads and with size."""
from harness import np

KDIFF = {"Bandwidth": 10, "Alpha": 0.2}


def threads(r):
    """Our own time on one thread, over that on two."""
    long, short, digits = (r.rng.standard_normal(shape) for shape in ((2, 16000), (100, 300), (4000, 28, 28)))
    windows = KDIFF | {"Window": [32]}
    for name, op, stacks, request in (
            ("kdiff of two series of 16000", "distance", (long[:1], long[1:]), {"Metric": "kdiff", "Options": windows}),
            ("MPdist of two series of 16000", "distance", (long[:1], long[1:]), {"Metric": "mpdist", "Options": {"Window": [100], "ZNorm": True}}),
            ("kdiff matrix, 100 series of 300", "matrix", (short,), {"Metric": "kdiff", "Options": windows}),
            ("DTW matrix, 100 series of 300", "matrix", (short,), {"Metric": "dtw"}),
            ("IMED matrix, 4000 pictures of 28x28", "matrix", (digits,), {"Metric": "imed"})):
        seconds = []
        for count in (1, 2):
            r.prepare(op, *stacks, Threads=count, **request)
            seconds.append(r.times()[0])
        r.report(name, seconds[0] / seconds[1], 1.8, seconds[1])


def growth(r):
    """Nanoseconds for each unit of work, in float64. A flat row means that time is in proportion to the unit."""
    def noise(*shape):
        return r.rng.standard_normal(shape)

    def kdiff(shape, window, pairs=None, **options):
        r.prepare("distance", noise(1, *shape), noise(1, *shape), Metric="kdiff", Options=KDIFF | {"Window": [window]} | options)
        return pairs or 2 * float(np.prod(np.array(shape) - window + 1)) ** 2

    def blur(n):
        r.prepare("separable", noise(1, n, n), Taps=[[1 / 9] * 9] * 2)
        return n * n

    def imed(n):
        r.prepare("distance", noise(1, n, n), noise(1, n, n), Metric="imed")
        return n * n

    def fft(n):
        r.prepare("fft", noise(1, 2 * n), Shape=[n])
        return n * np.log2(n)

    def dtw(n):
        r.prepare("matrix", noise(64, n), Metric="dtw")
        return 64 * 63 / 2 * n * n

    for name, unit, sizes, prepare in (
            ("blur of n×n, 9 taps", "pixel", (16, 128, 1000, 3000), blur),
            ("IMED of n×n", "pixel", (16, 128, 1000, 3000), imed),
            ("FFT of n", "n·log₂n", (96, 4099, 6000, 1000000), fft),
            ("kdiff of n values, window 32", "pair of windows", (100, 1000, 10000), lambda n: kdiff((n,), 32)),
            ("kdiff of 8000 values, window n", "pair of windows", (4, 50, 512, 2000), lambda n: kdiff((8000,), n)),
            ("kdiff of 96×96, window n", "pair of windows", (3, 8, 16, 32), lambda n: kdiff((96, 96), n)),
            ("kdiff of n×n, window 3, reach 3", "pixel", (32, 128, 1000), lambda n: kdiff((n, n), 3, n * n, Reach=[3])),
            ("DTW matrix of 64 series of n", "cell", (24, 150, 700), dtw)):
        costs = {}
        for n in sizes:
            units = prepare(n)
            costs[n] = 1e9 * r.times()[0] / units
        r.rows.append({"name": name, "unit": unit, "nanoseconds": costs})
        print(name, costs, flush=True)


GROUPS = (threads, growth)
