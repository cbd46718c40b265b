"""Runs simdist's Python and C peers, at the request of the Go command beside it.

Each line of standard input is a JSON request, and gets one line in answer.
  {"id", "work", "dtype", "threads", "inputs", "args", "result"} sets a job up,
      runs it once, and saves what it gave
  {"id", "calls"} runs that job so many times, and answers with the seconds
Arrays travel as files of little-endian float64.
"""
import ctypes
import ctypes.util
import importlib.metadata
import json
import os
import sys
import time

import numpy as np


def repeated(run):
    """Returns the job for a peer that is slow enough to be called from Python."""
    def job(calls):
        for _ in range(calls):
            result = run()
        return result
    return job


def version(package):
    return f"{package} {importlib.metadata.version(package)}"


def opencv(threads, image, taps):
    import cv2
    cv2.setNumThreads(threads)
    out = np.empty_like(image)
    return f"OpenCV {cv2.__version__}", repeated(
        lambda: cv2.sepFilter2D(image, -1, taps, taps, dst=out, borderType=cv2.BORDER_CONSTANT))


def imed(threads, a, b):
    from scipy import ndimage
    radius = 6 if a.dtype == np.float64 else 4  # the least that is as accurate as simdist promises
    g = np.exp(-np.arange(-radius, radius + 1) ** 2 / 2) / np.sqrt(2 * np.pi)
    delta, rows, both = (np.empty_like(a) for _ in range(3))

    def run():
        np.subtract(a, b, out=delta)
        ndimage.correlate1d(delta, g, 1, output=rows, mode="constant")
        ndimage.correlate1d(rows, g, 0, output=both, mode="constant")
        return np.sqrt(np.vdot(delta, both))
    return version("scipy"), repeated(run)


def nearest(threads, gallery, queries):
    from sklearn.neighbors import NearestNeighbors
    return version("scikit-learn"), repeated(
        lambda: NearestNeighbors(n_neighbors=1, algorithm="brute").fit(gallery).kneighbors(queries)[0])


def aligned(like):
    memory = np.zeros(like.nbytes + 64, np.uint8)
    return memory[-memory.ctypes.data % 64:][:like.nbytes].view(like.dtype).reshape(like.shape)


def fftw(threads, signal):
    """Calls FFTW from a compiled loop, since Python's overhead would hide the small sizes."""
    import numba
    prefix = "fftw" if signal.dtype == np.float64 else "fftwf"
    name = prefix.replace("fftw", "fftw3")
    beside = os.path.join(sys.prefix, "lib", f"lib{name}.so")
    path = beside if os.path.exists(beside) else ctypes.util.find_library(name)
    if path is None:
        raise ImportError(f"no library {name}")
    library = ctypes.CDLL(path)
    make, execute = getattr(library, prefix + "_plan_dft"), getattr(library, prefix + "_execute")
    make.restype, execute.restype, execute.argtypes = ctypes.c_void_p, None, [ctypes.c_uint64]
    src, dst, shape = aligned(signal), aligned(signal), signal.shape[:-1]
    forward, measure = -1, 0
    plan = make(len(shape), (ctypes.c_int * len(shape))(*shape), src.ctypes, dst.ctypes, forward, measure)
    src[...] = signal

    @numba.njit
    def loop(plan, calls):
        for _ in range(calls):
            execute(plan)

    def job(calls, keep=src):
        loop(np.uint64(plan), calls)
        return dst
    return ctypes.string_at(ctypes.addressof(ctypes.c_char.in_dll(library, prefix + "_version"))).decode(), job


def kdiff(threads, x, y, window, bandwidth, alpha):
    """Takes the kernel in tiles, as one product with the norms folded in and an exp in place."""
    size = 256
    tile, ones = np.empty(size * size, x.dtype), np.ones(size, x.dtype)

    def factors(series):
        u = np.lib.stride_tricks.sliding_window_view(series, window) / x.dtype.type(bandwidth)
        half, one = -0.5 * np.einsum("ij,ij->i", u, u)[:, None], np.ones((len(u), 1), x.dtype)
        return np.hstack([u, half, one]), np.hstack([u, one, half])

    def means(left, right, symmetric):
        rows, columns = np.zeros(len(left)), np.zeros(len(right))
        for i in range(0, len(left), size):
            for j in range(i if symmetric else 0, len(right), size):
                a, b = left[i:i + size], right[j:j + size]
                k = tile[:len(a) * len(b)].reshape(len(a), len(b))
                np.exp(np.matmul(a, b.T, out=k), out=k)
                rows[i:i + size] += k @ ones[:len(b)]
                if not symmetric or j > i:
                    (rows if symmetric else columns)[j:j + size] += ones[:len(a)] @ k
        return rows / len(right), columns / len(left)

    def run():
        (xl, xr), (yl, yr) = factors(x), factors(y)
        xy, yx = means(xl, yr, False)
        witness = np.abs(np.concatenate([means(xl, xr, True)[0] - xy, means(yl, yr, True)[0] - yx]))
        rank = int(alpha * len(witness))
        return np.partition(witness, rank)[rank]
    return version("numpy"), repeated(run)


def mpdist(threads, x, y, window, znorm):
    import numba
    import stumpy
    numba.set_num_threads(threads)
    return version("stumpy"), repeated(lambda: stumpy.mpdist(x, y, window, normalize=znorm))


def dtw(threads, series):
    from tslearn.metrics import cdist_dtw
    return version("tslearn"), repeated(lambda: cdist_dtw(series, n_jobs=threads if threads > 1 else None))


def medoids(threads, matrix, k):
    import kmedoids
    return version("kmedoids"), repeated(lambda: kmedoids.fasterpam(matrix, k, random_state=0, n_cpu=threads).loss)


WORKS = {work.__name__: work for work in (opencv, imed, nearest, fftw, kdiff, mpdist, dtw, medoids)}


def serve(request, jobs):
    if "calls" in request:
        start = time.perf_counter()
        jobs[request["id"]](request["calls"])
        return {"seconds": time.perf_counter() - start}
    inputs = [np.fromfile(i["path"], "<f8").astype(request["dtype"]).reshape(i["shape"]) for i in request["inputs"]]
    name, job = WORKS[request["work"]](request["threads"], *inputs, **request.get("args", {}))
    np.asarray(job(1), "<f8").tofile(request["result"])
    jobs[request["id"]] = job
    return {"name": name}


def main():
    answers, sys.stdout, jobs = sys.stdout, sys.stderr, {}
    for line in sys.stdin:
        try:
            answer = serve(json.loads(line), jobs)
        except ImportError as problem:
            answer = {"missing": str(problem)}
        print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    main()
