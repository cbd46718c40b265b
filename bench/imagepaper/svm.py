"""Table 3 of Sun, Feng and Wang (2015): each metric's transform in front of an SVM.

The transforms are those of `simdist transform`, and the SVM is scikit-learn's.

    python bench/imagepaper/svm.py --simdist ./simdist [--data FOLDER] [--yale FOLDER] [--splits N]
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

FIXED = ["ed", "imed", "ged"]
LEARNED = ["xnz", "tdml", "least J0"]

# Two images a person leave nothing to choose C by, so the margin is nearly hard.
CLASSIFIERS = {
    "linear SVM": lambda: SVC(kernel="linear", C=100),
    "Gaussian SVM": lambda: SVC(kernel="rbf", C=100, gamma="scale"),
    "nearest neighbour": lambda: KNeighborsClassifier(1),
}


class Simdist:
    """Runs the command on files in a folder of its own."""

    def __init__(self, binary, folder):
        self.binary, self.folder = binary, Path(folder)

    def run(self, *args):
        subprocess.run([self.binary, *map(str, args), "--quiet"], check=True, stdout=subprocess.DEVNULL)

    def save(self, name, x, y):
        np.savez(self.folder / name, x=x, y=y)
        return self.folder / name

    def transform(self, path, *flags):
        output = self.folder / "transformed.npz"
        self.run("transform", path, "-o", output, *flags)
        with np.load(output) as arrays:
            return arrays["x"], arrays["y"]

    def learn(self, metric, x, y):
        model = self.folder / "model.json"
        flags = ["tdml", "--rule", "ratio"] if metric == "least J0" else [metric]
        self.run("learn", self.save("train.npz", x, y), "--metric", *flags, "-o", model)
        if metric == "least J0":
            keep_peak(model)
        return model


def keep_peak(path):
    """Turns the weights p_b / p_w into those that minimise J0: their greatest alone."""
    model = json.loads(path.read_text())
    weights = np.array(model["spectrum"]["weights"])
    model["spectrum"]["weights"] = (1.0 * (weights == weights.max())).tolist()
    path.write_text(json.dumps(model))


def split(labels, rng):
    """Returns a mask of two random images of each person."""
    train = np.zeros(len(labels), bool)
    for person in np.unique(labels):
        train[rng.choice(np.flatnonzero(labels == person), 2, replace=False)] = True
    return train


def accuracy(classifier, x, y, train):
    # One shift and one scale for all values: a scale for each would undo the metric.
    x = x.reshape(len(x), -1)
    x = x - x[train].mean(axis=0)
    x = x / x[train].std()
    return 100 * classifier.fit(x[train], y[train]).score(x[~train], y[~train])


def experiment(simdist, path, shape, splits):
    """Returns the accuracies by classifier, metric and split."""
    x, y = simdist.transform(path, "--metric", "ed", "--gray", "--resize", shape)
    faces = simdist.save("faces.npz", x, y)
    features = {metric: simdist.transform(faces, "--metric", metric)[0] for metric in FIXED}
    scores = {name: {metric: [] for metric in FIXED + LEARNED} for name in CLASSIFIERS}
    rng = np.random.default_rng(1)
    for _ in range(splits):
        train = split(y, rng)
        for metric in LEARNED:
            features[metric] = simdist.transform(faces, "--model", simdist.learn(metric, x[train], y[train]))[0]
        for name, make in CLASSIFIERS.items():
            for metric, values in features.items():
                scores[name][metric].append(accuracy(make(), values, y, train))
    return scores


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--simdist", default="simdist", help="the command")
    parser.add_argument("--data", type=Path, default=Path("../shared/data"), help="the folder of the public data")
    parser.add_argument("--yale", type=Path, help="a folder of the Yale faces, with a subfolder for each person")
    parser.add_argument("--splits", type=int, default=20, help="how many times each set is split")
    args = parser.parse_args()
    if args.splits < 2:
        parser.error("--splits must be 2 or more")
    sets = [("ORL", args.data / "orl", "28x23"), ("UMIST", args.data / "umist.npz", "28x23")]
    if args.yale:
        sets.append(("Yale", args.yale, "40x30"))

    print(f"Table 3: percent recognised, mean ± deviation over {args.splits} splits.\n")
    print("| faces | classifier |", " | ".join(FIXED + LEARNED), "|")
    print("| --- | --- |", " ".join(["---: |"] * len(FIXED + LEARNED)))
    with tempfile.TemporaryDirectory() as folder:
        for name, path, shape in sets:
            if not path.exists():
                print(f"skipping {path}, which is absent", file=sys.stderr)
                continue
            for classifier, scores in experiment(Simdist(args.simdist, folder), path, shape, args.splits).items():
                cells = (f"{np.mean(s):.1f} ± {np.std(s, ddof=1):.1f}" for s in scores.values())
                print(f"| {name} | {classifier} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
