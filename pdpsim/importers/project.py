"""`pdpsim.import_project`: read another simulator's files, and write a spec and its patterns."""

import logging
import textwrap
from pathlib import Path

from pdpsim.data.patterns import as_text
from pdpsim.engine.rules import RULES
from pdpsim.errors import PdpsimError, find_name
from pdpsim.files import PathLike, find_file, write_new_files
from pdpsim.importers import pdp, tlearn
from pdpsim.importers.graph import Project, network_content
from pdpsim.simulation.model import build_model
from pdpsim.spec.document import from_mapping
from pdpsim.spec.writing import as_yaml

PROGRAMS = ("bp", "pa", "tlearn")
TLEARN_PARTS = (".cf", ".data", ".teach", ".reset", ".prj")


def import_project(
    file: PathLike,
    out: PathLike = ".",
    *,
    weights: PathLike | None = None,
    patterns: PathLike | None = None,
    program: str | None = None,
    force: bool = False,
) -> Path:
    """Convert a 1988 .str or .net file, or a tlearn .cf. Returns the path of the new spec.

    Whatever has no exact equivalent is logged as a warning, and noted at the top of the spec.
    """
    path, program = Path(file), program and find_name("program", program, PROGRAMS)
    others = [found(Path(each)) if each else None for each in (weights, patterns)]
    project, sources = read_any(path, others[0], others[1], program)
    notes = list(dict.fromkeys(project.notes))
    content = {"description": project.description}
    try:
        content |= network_content(project.units, RULES[project.training["rule"]].bias)
        build_model(from_mapping(content | {"training": project.training}), {})
    except PdpsimError as error:
        raise PdpsimError(f"this net cannot be imported: {error}", path) from None
    spec, data = Path(out) / f"{path.stem}.yaml", Path(out) / f"{path.stem}.pat"
    if Path(out).resolve() in {
        source.parent.resolve() for source in sources if source.suffix.lower() == ".pat"
    }:
        data = data.with_stem(f"{path.stem}-patterns")  # the project's own .pat has the usual name
    texts = {data: as_text(project.patterns, project.description)} if project.patterns else {}
    content |= {"patterns": data.name} if project.patterns else {}
    comments = tuple(line for note in notes for line in textwrap.wrap(f"Note: {note}", 78))
    write_new_files(
        {spec: as_yaml(content | {"training": project.training}, comments)} | texts, force, sources
    )
    for note in notes:
        logging.getLogger("pdpsim").warning(note)
    return spec


def found(path: Path) -> Path:
    if (existing := find_file(path)) is None:
        raise PdpsimError("there is no such file. Check the name and the folder.", path)
    return existing


def read_any(
    path: Path, weights: Path | None, patterns: Path | None, program: str | None
) -> tuple[Project, list[Path]]:
    kind = path.suffix.lower()
    if kind in TLEARN_PARTS and program in (None, "tlearn"):
        return tlearn.read_project(found(path.with_suffix(".cf")), weights, patterns)
    if kind in (".str", ".net") and program != "tlearn":
        return pdp.read_project(found(path), weights, patterns, program)
    if kind == ".ex":
        raise PdpsimError(
            f"a LENS file needs no import. Write a spec with `patterns: {path.name}`.", path
        )
    raise PdpsimError("name a .str or .net file of bp or pa, or a .cf file of tlearn.", path)
