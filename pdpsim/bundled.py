"""The example networks and patterns that come with pdpsim."""

from pathlib import Path

PACKAGE = Path(__file__).parent
# A wheel has them inside the package; a checkout, beside it.
HOME = PACKAGE if (PACKAGE / "networks").is_dir() else PACKAGE.parent
NETWORKS, PATTERNS = HOME / "networks", HOME / "patterns"


def networks() -> dict[str, Path]:
    return {path.stem: path for path in sorted(NETWORKS.glob("*.yaml"), key=lambda p: p.stem)}


def copies(folder: Path) -> dict[Path, str]:
    """Every example's text, under the name that it takes in a folder of the user's."""
    sources = [*networks().values(), *sorted(PATTERNS.iterdir())]
    return {folder / path.name: path.read_text(encoding="utf-8") for path in sources}
