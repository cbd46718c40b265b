"""Prints MiniRocket's accuracy and its seconds to train and test, a line for each set.

Its arguments are the folder of the sets, the number of threads and the sets' names.
Neither reading the files nor Numba's compilation is timed.
"""
import sys
import time

import numpy as np
from aeon.transformations.collection.convolution_based import MiniRocket
from sklearn.linear_model import RidgeClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

folder, threads, *names = sys.argv[1:]


def run(name):
    train, test = (np.loadtxt(f"{folder}/{name}_{part}.tsv") for part in ("TRAIN", "TEST"))
    start = time.perf_counter()
    # The pipeline of aeon's own classifier.
    pipeline = make_pipeline(MiniRocket(n_jobs=int(threads), random_state=0), StandardScaler(with_mean=False),
                             RidgeClassifierCV(alphas=np.logspace(-3, 3, 10)))
    pipeline.fit(train[:, None, 1:], train[:, 0])
    return pipeline.score(test[:, None, 1:], test[:, 0]), time.perf_counter() - start


run(names[0])
for name in names:
    print(*run(name))
