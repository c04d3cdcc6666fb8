"""`pdpsim.import_project`: read another simulator's files, and write a spec and its patterns."""

import textwrap
from pathlib import Path
from typing import Any

import numpy as np

from pdpsim.base.errors import PdpsimError, find_name, warn
from pdpsim.base.files import PathLike, find_file
from pdpsim.base.safe_writing import write_new_files
from pdpsim.data.reading import NOT_READ
from pdpsim.data.writing import as_text
from pdpsim.engine import OUTPUT, RULES
from pdpsim.importers import pdp_programs, tlearn
from pdpsim.importers.graph import Project, network_content
from pdpsim.importers.pdp_words import is_for_ia
from pdpsim.model.assembly import assembled
from pdpsim.spec.document import from_mapping
from pdpsim.spec.layers import layer_mapping
from pdpsim.spec.writing import as_yaml

PROGRAMS = ("bp", "pa", "iac", "cs", "aa", "cl", "tlearn")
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
    content: dict[str, Any] = {"description": project.description}
    training = {"order": "sequential"} | project.training | {"scale": "none"}
    ending = {"training": training} if project.training else {}  # iac and cs do not learn
    try:
        if project.units:
            content |= network_content(project.units, RULES[project.training["rule"]].bias)
        content |= project.content
        spec_read = assembled(from_mapping(content | ending), {}).spec
    except PdpsimError as error:
        raise PdpsimError(f"this net cannot be imported: {error.message}", path) from None
    # What the old programs did is said outright, wherever these patterns would change a default.
    targets = np.nan_to_num(project.patterns.targets) if project.patterns else np.zeros(1)
    for layer in spec_read.having(OUTPUT) if ((targets < 0) | (targets > 1)).any() else ():
        keys = layer_mapping(content["layers"][layer.name]) | {"activation": layer.activation}
        content["layers"][layer.name] = (
            keys | {"range": [0, 1]} if layer.activation == "threshold" else keys
        )
    spec, data = Path(out) / f"{path.stem}.yaml", Path(out) / f"{path.stem}.pat"
    if Path(out).resolve() in {
        source.parent.resolve() for source in sources if source.suffix.lower() == ".pat"
    }:
        data = data.with_stem(f"{path.stem}-patterns")  # the project's own .pat has the usual name
    texts = {data: as_text(project.patterns, project.description)} if project.patterns else {}
    content |= {"patterns": data.name} if project.patterns else {}
    comments = tuple(line for note in notes for line in textwrap.wrap(f"Note: {note}", 78))
    write_new_files({spec: as_yaml(content | ending, comments)} | texts, force, sources)
    for note in notes:
        warn(note)
    return spec


def found(path: Path) -> Path:
    if (existing := find_file(path)) is None:
        raise PdpsimError("there is no such file. Check the name and the folder.", path)
    return existing


def read_any(
    path: Path, weights: Path | None, patterns: Path | None, program: str | None
) -> tuple[Project, list[Path]]:
    kind = path.suffix.lower()
    if kind in (".str", ".par") and is_for_ia(found(path)):
        message = "this script is for `ia`, the interactive activation model of word perception,"
        raise PdpsimError(f"{message} which pdpsim does not have. It imports all the others.", path)
    if kind in TLEARN_PARTS and program in (None, "tlearn"):
        return tlearn.read_project(found(path.with_suffix(".cf")), weights, patterns)
    if kind in (".str", ".net") and program != "tlearn":
        return pdp_programs.read_project(found(path), weights, patterns, program)
    if kind == ".bex":
        raise PdpsimError(NOT_READ[kind], path)
    if kind == ".ex":
        raise PdpsimError(
            f"a LENS file needs no import. Write a spec with `patterns: {path.name}`.", path
        )
    raise PdpsimError("name a .str or .net file of a 1988 program, or a .cf file of tlearn.", path)
