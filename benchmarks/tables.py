"""Tables of measurements at the defaults, beside scikit-learn on the same split."""

import tempfile
import warnings
from pathlib import Path

import numpy as np
from sklearn import datasets
from sklearn.linear_model import LinearRegression
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import pdpsim
from benchmarks.timing import heading, row

SPLITS = range(1, 6)


def sorted_by_class() -> tuple:
    inputs, labels = datasets.make_classification(
        600, 10, n_informative=6, n_classes=4, class_sep=1.5, random_state=11
    )
    order = np.argsort(labels, kind="stable")
    return inputs[order], labels[order]


def mixed_units() -> tuple:
    inputs, labels = datasets.make_classification(400, 6, n_informative=4, random_state=12)
    return inputs * 10.0 ** np.arange(-3, 3) + [0, 5, 0, 1e3, -40, 2e4], labels


def sixty_inputs() -> tuple:
    """Smooth spectra within 0 to 1, whose peak lies a little differently in the two classes."""
    draw, bands = np.random.default_rng(13), np.arange(60)
    labels = draw.integers(2, size=240)
    peaks = 26 + 6 * labels[:, None] + draw.normal(0, 2.5, (240, 1))
    spectra = 0.1 + 0.5 * np.exp(-(((bands - peaks) / 12) ** 2)) + draw.normal(0, 0.08, (240, 60))
    return spectra.clip(0, 1), labels


def rings() -> tuple:
    return datasets.make_circles(400, noise=0.12, factor=0.5, random_state=14)


def rents() -> tuple:
    """A straight line with noise, which leaves a net nothing to gain over least squares."""
    draw = np.random.default_rng(15)
    inputs = draw.uniform([20, 1, 1900], [150, 6, 2020], (300, 3))
    return inputs, inputs @ [9, 40, 2] - 3500 + draw.normal(0, 90, 300)


# By name: the table, and the hidden units for both programs.
CLASSES = {
    "iris": (lambda: datasets.load_iris(return_X_y=True), 5),
    "wine": (lambda: datasets.load_wine(return_X_y=True), 5),
    "breast cancer": (lambda: datasets.load_breast_cancer(return_X_y=True), 5),
    "digits": (lambda: datasets.load_digits(return_X_y=True), 20),
    "sorted by class": (sorted_by_class, 12),
    "mixed units": (mixed_units, 8),
    "60 inputs within 0..1": (sixty_inputs, 10),
    "rings": (rings, 8),
}
AMOUNTS = {
    "diabetes": (lambda: datasets.load_diabetes(return_X_y=True, scaled=False), 5),
    "rents": (rents, 5),
    "Friedman 2": (lambda: datasets.make_friedman2(400, noise=60, random_state=16), 8),
}


def runs(table: tuple, hidden: int, folder: Path) -> list[pdpsim.Run]:
    inputs, targets = table
    header = ",".join([*(f"x{k}" for k in range(inputs.shape[1])), "target"])
    np.savetxt(folder / "a.csv", np.c_[inputs, targets], "%.9g", ",", header=header, comments="")
    spec = {"layers": {"input": "auto", "hidden": hidden, "output": "auto"}}
    options = {"patterns": folder / "a.csv", "holdout": 0.3}
    return [pdpsim.train(spec, holdout_seed=k, seed=k, **options) for k in SPLITS]


def percents(run: pdpsim.Run, hidden: int) -> list[float]:
    training, held_out = run.test(), run.test(held_out=True)
    labels = [
        t.argmax(axis=1) if t.shape[1] > 1 else t[:, 0]
        for t in (training.targets, held_out.targets)
    ]
    peers = (MLPClassifier(size, max_iter=2000, random_state=run.seed) for size in (hidden, 100))
    fitted = (
        make_pipeline(StandardScaler(), peer).fit(training.inputs, labels[0]) for peer in peers
    )
    return [held_out.percent_correct, *(100 * f.score(held_out.inputs, labels[1]) for f in fitted)]


def fits(run: pdpsim.Run) -> list[float]:
    training, held_out = run.test(), run.test(held_out=True)
    line = LinearRegression().fit(training.inputs, training.targets)
    return [r2 for t in (training, held_out) for r2 in (t.r2, line.score(t.inputs, t.targets))]


def main(rows: list[str]) -> None:
    warnings.simplefilter("ignore")  # scikit-learn's, of reaching max_iter
    with tempfile.TemporaryDirectory() as folder:
        heading("held-out % correct", "hidden", "pdpsim", "MLP, same size", "MLP, 100 units")
        for name, (make, hidden) in CLASSES.items():
            each = [percents(run, hidden) for run in runs(make(), hidden, Path(folder))]
            row(name, hidden, *(f"{mean:.1f}" for mean in np.mean(each, axis=0)))
        print()
        heading("R squared", "hidden", "training", "least squares", "held out", "least squares")
        for name, (make, hidden) in AMOUNTS.items():
            each = [fits(run) for run in runs(make(), hidden, Path(folder))]
            row(name, hidden, *(f"{mean:.4f}" for mean in np.mean(each, axis=0)))
