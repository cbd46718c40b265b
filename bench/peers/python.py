"""The rows whose peers are Python packages, in environment-python.yml. Each group's docstring names its peer."""
import json
import subprocess

from harness import HERE, np, repeated


def walks(r, *shape):
    return r.rng.standard_normal(shape).cumsum(-1)


def remembering(call):
    """Returns a peer, and a function that gives its last result."""
    last = []
    return repeated(lambda: last.append(call())), lambda: last[-1]


def stumpy(r):
    """STUMPY's mpdist, stump and match."""
    import stumpy
    a, b = walks(r, 2, r.about(16384))
    options = {"Window": [100], "Alpha": 0.05, "ZNorm": True}
    stumpy.mpdist(a[:500], b[:500], 100), stumpy.stump(a[:500], 100), stumpy.match(a[:100], b[:500])  # so that numba compiles

    peer, want = remembering(lambda: stumpy.mpdist(a, b, 100))
    r.prepare("distance", a[None], b[None], Metric="mpdist", Options=options)
    r.row(f"z-normalised MPdist of {len(a)}, window 100", 20, [peer], want, 1e-6)

    x = walks(r, r.about(30000))
    peer, want = remembering(lambda: stumpy.stump(x, 100)[:, 0])
    r.prepare("self-join", x[None], Options=options)
    r.row(f"z-normalised matrix profile of {len(x)}, window 100", 15, [peer], want, 1e-5)

    files, n = [r.scratch / "pattern.npy", r.scratch / "series.npy"], r.about(4_000_000)
    for file, length in zip(files, (256, n)):
        np.save(file, walks(r, length))
    command = [r.build(HERE.parents[1] / "cmd/simdist"), "find", *files, "--znorm", "--threads", "1", "--json", "--quiet"]
    find, got = remembering(lambda: subprocess.check_output(command))
    peer, want = remembering(lambda: stumpy.match(*map(np.load, files), max_distance=np.inf, max_matches=10))
    ours, theirs = r.times(peer, ours=find)
    assert [m["start"][0] for m in json.loads(got())["matches"]] == list(want()[:, 1]), "find: the results differ"
    r.report(f"find 256 values in {n}, z-normalised, the whole command", theirs / ours, 4, ours)


def tslearn(r):
    """tslearn's cdist_dtw."""
    from tslearn.metrics import cdist_dtw
    series = walks(r, 100, r.about(500))
    cdist_dtw(series[:2])  # so that numba compiles
    peer, want = remembering(lambda: cdist_dtw(series))
    r.prepare("matrix", series, Metric="dtw")
    r.row(f"DTW matrix, 100 series of {series.shape[1]}", 40 if "avx512" in r.machine else 25, [peer], want, 1e-9,
          lambda d: np.triu(d.reshape(100, -1), 1))


def kmedoids(r):
    """FasterPAM of the package kmedoids, whose cost must be no lower than ours."""
    from kmedoids import fasterpam
    from scipy.spatial.distance import cdist
    n = r.about(5000)
    points = r.rng.standard_normal((n, 8)) + 1.5 * r.rng.standard_normal((10, 8))[np.arange(n) % 10]
    matrix = cdist(points, points)
    peer, cost = remembering(lambda: fasterpam(matrix, 10, random_state=0, n_cpu=1).loss)
    r.prepare("medoids", matrix[None], K=10)
    ours, theirs = r.times(peer)
    assert r.result()[0] <= cost() * (1 + 1e-12), "k-medoids: our cost is higher"
    r.report(f"k-medoids of {n}, k = 10", theirs / ours, 1.5, ours)


GROUPS = (stumpy, tslearn, kmedoids)
