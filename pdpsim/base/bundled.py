"""The example networks and patterns that come with pdpsim."""

from pathlib import Path

PACKAGE = Path(__file__).parents[1]
# A wheel has them inside the package; a checkout, beside it.
HOME = PACKAGE if (PACKAGE / "networks").is_dir() else PACKAGE.parent
NETWORKS = HOME / "networks"
PATTERNS = HOME / "patterns"
LABS = HOME / "docs" / "labs"

TOPICS = {
    "Nets that settle": "animals necker necker-annealed",
    "The Hebb rule": "hebb-first hebb-second hebb-superposition hebb-interference",
    "The perceptron and the delta rule": "and or xor-perceptron lms lms-bowl",
    "Learning with no teacher": "hopfield prototypes clusters map-square map-animals",
    "Hidden units, set by hand": "xor-hand-folded xor-hand-skip",
    "Backprop": "backprop-step xor xor-handbook xor-skip parity symmetry encoder-424 encoder-838",
    "Learning by settling twice": "xor-contrastive boltzmann",
    "Representations and forgetting": "letters semantic forgetting catastrophe past-tense",
    "Time": "elman-xor cue reber elman-sentences",
    "Reaction times": "stroop attractor",
    "Memory and perception": "hub words",
}
TOPIC_OF = {name: topic for topic, names in TOPICS.items() for name in names.split()}


def networks() -> dict[str, Path]:
    """Return the path of each example's spec, by its name."""
    return {path.stem: path for path in sorted(NETWORKS.glob("*.yaml"), key=lambda p: p.stem)}


def copies(folder: Path) -> dict[Path, str]:
    """Return the text of every example's files, by the path that each would have in `folder`."""
    sources = [*networks().values(), *sorted(PATTERNS.glob("[!.]*"))]
    return {folder / path.name: path.read_text(encoding="utf-8") for path in sources}
