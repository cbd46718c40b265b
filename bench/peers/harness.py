"""Times a call of the library, in the Go driver, in turn with its peers. Import it before NumPy, whose threads it sets."""
import ctypes
import functools
import json
import os
import subprocess
import sys
import time
from pathlib import Path

CAPPED = os.environ.get("SIMDIST_ISA") == "avx2"
for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
    os.environ.pop(name, None)
os.environ.update(OMP_NUM_THREADS="1", MKL_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", NUMBA_NUM_THREADS="1",
                  MKL_THREADING_LAYER="SEQUENTIAL")
if CAPPED:
    os.environ.update(MKL_ENABLE_INSTRUCTIONS="AVX2", OPENCV_CPU_DISABLE="AVX512-SKX", OPENCV_IPP="avx2", NUMBA_CPU_NAME="haswell",
                      NPY_DISABLE_CPU_FEATURES="X86_V4 AVX512_ICL AVX512_SPR")

import numpy as np

HERE = Path(__file__).resolve().parent
DATA = HERE.parents[2] / "shared/data"


class Race:
    def __init__(self, scratch, seed):
        self.scratch, self.rng, self.seed, self.rows = Path(scratch), np.random.default_rng(seed), seed, []
        self.driver = subprocess.Popen([self.build(HERE / "driver")], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.machine = self.driver.stdout.readline().strip()

    def build(self, folder):
        """Returns the program of a Go folder."""
        subprocess.check_call(["go", "build", "-o", self.scratch / folder.name], cwd=folder)
        return self.scratch / folder.name

    @functools.cached_property
    def c(self):
        """The functions of peers.c."""
        target = ["-march=haswell"] if CAPPED else ["-march=native", "-mprefer-vector-width=512"]
        subprocess.check_call(["gcc", "-O3", "-fopenmp-simd", *target, "-shared", "-fPIC", HERE / "peers.c", "-o", self.scratch / "peers.so",
                               f"-I{sys.prefix}/include", f"-L{sys.prefix}/lib", f"-Wl,-rpath,{sys.prefix}/lib",
                               "-lfftw3", "-lfftw3f", "-lmkl_rt", "-lm"])
        # MKL has FFTW's names too, so the library must bind to its own dependencies first.
        c = ctypes.CDLL(str(self.scratch / "peers.so"), os.RTLD_DEEPBIND)
        c.mkl_plan.restype = c.fftw_make.restype = ctypes.c_void_p
        c.dtw.restype = ctypes.c_double
        return c

    def about(self, size):
        return size if self.seed == 0 else round(size * self.rng.uniform(0.85, 1.15))

    def ask(self, **request):
        print(json.dumps(request), file=self.driver.stdin, flush=True)
        return float(self.driver.stdout.readline())

    def prepare(self, op, a, b=None, channels=1, **request):
        """Has the driver set a call up. a and b are stacks of items."""
        for name, stack in (("A", a), ("B", b)):
            if stack is not None:
                stack.tofile(self.scratch / name)
                last = channels > 1 and (name == "A" or op != "filter")
                request[name] = {"File": str(self.scratch / name), "Shape": stack.shape[1:stack.ndim - last], "Channels": channels if last else 1}
        self.ask(Op=op, Single=a.dtype == np.float32, **request)

    def result(self):
        self.ask(Op="result", File=str(self.scratch / "out"))
        return np.fromfile(self.scratch / "out")

    def times(self, *peers, ours=None):
        """Our best time and the fastest peer's, from rounds in turn. A peer takes a number of repeats."""
        def timed(peer):
            def run(repeats):
                start = time.perf_counter()
                peer(repeats)
                return (time.perf_counter() - start) / repeats
            return run
        sides = [timed(ours) if ours else lambda repeats: self.ask(Op="time", Repeats=repeats), *map(timed, peers)]
        best = [side(1) for side in sides]
        for done in range(1, 10):
            best = [min(t, side(int(0.005 / t) + 1)) if t * done < 3 else t for t, side in zip(best, sides)]
        return best[0], min(best[1:], default=None)

    def row(self, name, target, peers, want, tolerance, view=np.ravel):
        ours, peer = self.times(*peers)
        got, want = view(self.result()), view(np.asarray(want(), float))
        assert np.abs(got - want).max() <= tolerance * max(np.abs(want).max(), 1), f"{name}: the results differ"
        return self.report(name, peer / ours, target, ours)

    def report(self, name, ratio, target, seconds=None):
        self.rows.append({"name": name, "seconds": seconds, "ratio": ratio, "target": target})
        print(f"{name:66}{ratio:7.2f}x  target {target}", flush=True)
        return ratio


def repeated(call):
    def run(repeats):
        for _ in range(repeats):
            call()
    return run


def at(array):
    return ctypes.c_void_p(array.ctypes.data)


def aligned(shape, dtype):
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    raw = np.zeros(size + 64, np.uint8)
    return raw[-raw.ctypes.data % 64:][:size].view(dtype).reshape(shape)


def text(shape):
    return "x".join(map(str, shape))
