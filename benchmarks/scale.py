"""Large inputs, and inputs a tenth their size, through the command line and through Python."""

import tempfile
from pathlib import Path

import numpy as np

import pdpsim
from benchmarks.timing import heading, pdpsim_words, process, row, seconds
from benchmarks.workloads import clusters

SPEC = "layers: {input: 784, hidden: 128, output: 10}\npatterns: wide.npz\n"
SPEC += "training: {update: 100, lrate: 0.001, epochs: 1, scale: none, order: sequential}\n"
WORDS_SPEC = """
layers:
  input: auto
  context: {copy: hidden}
  hidden: 32
  output: {size: auto, activation: softmax}
patterns: {sentences: text.txt}
training: {loss: cross-entropy, through_time: true, momentum: 0, lrate: 0.02, epochs: 1}
"""
LONG = "train xor --ecrit 0 --epochs {epochs}"
COMMANDS = [
    "train wide.yaml --save wide-run.npz",
    "train wide-run.npz",
    "train wide.yaml --update pattern",
    "train wide.yaml --patterns wide.csv",
    "test wide-run.npz",
    "test wide-run.npz --format csv",
    "test wide-run.npz --format json",
    "weights wide-run.npz --all",
    "weights wide-run.npz --format yaml",
    "describe wide.yaml",
    "trace wide.yaml --steps 2",
    "analyze pca wide-run.npz",
    "plot weights wide-run.npz --out f.png",
    "plot hidden wide-run.npz --out f.png",
    "report wide-run.npz --out r.html",
    f"{LONG} --save long.npz",
    f"{LONG} --every 1",
    f"{LONG} --format json",
    "plot error long.npz --out f.png",
    "import old/net.cf --out new --force",
]
CALLS = {
    "load": lambda run, folder: pdpsim.load(folder / "wide-run.npz"),
    "train": lambda run, folder: run.train(),
    "test": lambda run, folder: pdpsim.load(run, epochs=1).test(),
    "trace": lambda run, folder: run.trace(2),
    "representations().pca": lambda run, folder: pdpsim.load(run, epochs=1).representations().pca(),
    "save": lambda run, folder: run.save(folder / "copy.npz"),
}


def prepare(folder: Path, count: int) -> None:
    inputs, targets = clusters(count, 784, 10)
    np.savez(folder / "wide.npz", inputs=inputs, targets=targets)
    np.savetxt(folder / "wide.csv", np.hstack([inputs, targets]), "%.2g", ",")
    (folder / "wide.yaml").write_text(SPEC)
    (folder / "old").mkdir()
    nodes = "NODES: nodes = 42 inputs = 64 outputs = 10 output nodes are 33-42"
    links = "CONNECTIONS: groups = 0 1-42 from 0 1-32 from i1-i64 33-42 from 1-32 SPECIAL:"
    (folder / "old/net.cf").write_text(f"{nodes}\n{links}\n")
    for suffix, table in (("data", inputs[:, :64] > 0), ("teach", targets)):
        np.savetxt(
            folder / f"old/net.{suffix}", table, "%d", header=f"distributed {count}", comments=""
        )


def million_rows(folder: Path) -> None:
    table = np.random.default_rng(1).random((1_000_000, 5)).round(3)
    table[:, 4] = table[:, 4] > 0.5
    np.savetxt(folder / "plain.pat", table, "%g")
    lines = (folder / "plain.pat").read_text().splitlines()
    (folder / "named.pat").write_text("".join(f"p{k} {line}\n" for k, line in enumerate(lines)))
    (folder / "header.csv").write_text("a,b,c,d,out\n" + "\n".join(lines).replace(" ", ","))
    base = min(seconds(lambda: np.loadtxt(folder / "plain.pat")) for _ in range(5))
    heading("a million rows of five values", "seconds", "times `numpy.loadtxt`")
    for name in ("plain.pat", "named.pat", "header.csv"):
        spec = {"layers": {"input": 4, "output": 1}, "patterns": folder / name}
        taken = min(seconds(pdpsim.load, spec) for _ in range(5))
        row(name, f"{taken:.2f}", f"{taken / base:.1f}")


def million_answers(folder: Path) -> None:
    """Time `predict` on the files of `million_rows`, beside loading and testing the same file."""
    heading("`predict` on a million rows", "seconds", "times loading and testing")
    for name in ("named.pat", "header.csv"):
        path = folder / name
        few = folder / f"few-{name}"
        few.write_text("\n".join(path.read_text().splitlines()[:500]))
        spec = {"layers": {"input": 4, "hidden": 3, "output": 1}, "patterns": few}
        run = pdpsim.train(spec, epochs=5, save=folder / "few.npz")
        base = min(seconds(run.test, path) for _ in range(3))
        taken = min(seconds(responses_to, run, path) for _ in range(3))
        row(f"{name}, in Python", f"{taken:.2f}", f"{taken / base:.1f}")
        commands = (f"test few.npz --patterns {name}", f"predict few.npz {name} --format csv")
        base, taken = (
            min(process(pdpsim_words(command), folder)[0] for _ in range(3)) for command in commands
        )
        row(f"{name}, with `--format csv`", f"{taken:.2f}", f"{taken / base:.1f}")


def responses_to(run: pdpsim.Run, path: Path) -> list[object]:
    return run.predict(path).responses


def vocabulary(folder: Path, size: int, count: int) -> None:
    shares = 1 / np.arange(1, size + 1)  # by Zipf's law
    words = np.random.default_rng(1).choice(size, (count // 10, 10), p=shares / shares.sum())
    lines = (" ".join(f"w{word}" for word in sentence) for sentence in words.tolist())
    (folder / "text.txt").write_text("\n".join(lines))
    (folder / "words.yaml").write_text(WORDS_SPEC)
    taken, peak = process(pdpsim_words(f"train words.yaml --save {size}.npz"), folder)
    saved = (folder / f"{size}.npz").stat().st_size / 1e6
    row(f"{count:,} words of {size:,} kinds", f"{taken:.1f} s, {peak:.0f} MB", f"{saved:.1f} MB")


def main(rows: list[str]) -> None:
    with tempfile.TemporaryDirectory() as name:
        million_rows(Path(name))
        print()
        million_answers(Path(name))
        print()
        heading("one epoch through time, with 32 hidden units", "`train`", "saved run")
        vocabulary(Path(name), 500, 50_000)
        vocabulary(Path(name), 5000, 1_000_000)
        print()
        folders = {count: Path(name) / str(count) for count in (6000, 60_000)}
        for count, folder in folders.items():
            folder.mkdir()
            prepare(folder, count)
        print()
        heading("", "a tenth", "full size")
        for command in COMMANDS:
            cells = []
            for count, folder in folders.items():
                words = pdpsim_words(command.format(epochs=count * 100 // 6))
                taken, megabytes = min(
                    process(words, folder) for _ in range(2 if count < 10_000 else 1)
                )
                cells.append(f"{taken:.2f} s, {megabytes:.0f} MB")
            row(f"`{command.format(epochs='N')}`", *cells)
        runs = [(pdpsim.load(folder / "wide-run.npz"), folder) for folder in folders.values()]
        for label, call in CALLS.items():
            row(
                f"Python: `{label}`",
                *(f"{min(seconds(call, *each) for _ in range(2)):.2f} s" for each in runs),
            )
