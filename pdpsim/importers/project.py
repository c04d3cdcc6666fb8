"""`pdpsim.import_project`: read another simulator's files, and write a spec and its patterns."""

import textwrap
from pathlib import Path
from typing import Any

import numpy as np

from pdpsim.base.errors import PdpsimError, find_name, warn
from pdpsim.base.files import PathLike, find_file
from pdpsim.base.safe_writing import write_new_files
from pdpsim.data.patterns import Patterns
from pdpsim.data.reading import NOT_READ
from pdpsim.data.writing import as_text
from pdpsim.engine import OUTPUT, RULES
from pdpsim.importers import pdp_programs, pdp_words, tlearn
from pdpsim.importers.graph import Project, network_content
from pdpsim.importers.pdp_vocabulary import is_for_ia
from pdpsim.model.assembly import assembled
from pdpsim.spec.document import from_mapping
from pdpsim.spec.layers import layer_mapping
from pdpsim.spec.schema import Spec
from pdpsim.spec.to_yaml import as_yaml

PROGRAMS = ("bp", "pa", "iac", "cs", "aa", "cl", "ia", "tlearn")
TLEARN_SUFFIXES = (".cf", ".data", ".teach", ".reset", ".prj")
NOTE_WIDTH = 78  # characters in a line of the comment at the top of the spec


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
    path = Path(file)
    if program:
        program = find_name("program", program, PROGRAMS)
    weights_path = existing_file(Path(weights)) if weights else None
    patterns_path = existing_file(Path(patterns)) if patterns else None
    project, sources = read_project(path, weights_path, patterns_path, program)

    content = spec_content(project, path)
    pattern_files = {}
    if project.patterns:
        new_patterns = path_for_patterns(Path(out), path.stem, sources)
        pattern_files[new_patterns] = as_text(project.patterns, project.description)
        content["patterns"] = new_patterns.name
    content |= training_section(project)

    notes = list(dict.fromkeys(project.notes))  # each only once
    comments = tuple(line for note in notes for line in textwrap.wrap(f"Note: {note}", NOTE_WIDTH))
    new_spec = Path(out) / f"{path.stem}.yaml"
    write_new_files({new_spec: as_yaml(content, comments)} | pattern_files, force, sources)
    for note in notes:
        warn(note)
    return new_spec


def spec_content(project: Project, path: Path) -> dict[str, Any]:
    """Return the sections of the spec that describe the net, having checked that they make one."""
    content: dict[str, Any] = {"description": project.description}
    try:
        if project.units:
            content |= network_content(project.units, RULES[project.training["rule"]].bias)
        content |= project.content
        spec = assembled(from_mapping(content | training_section(project)), {}).spec
    except PdpsimError as error:
        raise PdpsimError(f"this net cannot be imported: {error.message}", path) from None
    if project.patterns and has_targets_beyond_0_and_1(project.patterns):
        spell_out_activations(content["layers"], spec)
    return content


def training_section(project: Project) -> dict[str, Any]:
    """Return {"training": its keys}, or an empty dict for iac, cs and ia, which do not learn."""
    if not project.training:
        return {}
    return {"training": {"order": "sequential"} | project.training | {"scale": "none"}}


def has_targets_beyond_0_and_1(patterns: Patterns) -> bool:
    targets = np.nan_to_num(patterns.targets)
    return bool(((targets < 0) | (targets > 1)).any())


def spell_out_activations(layers: dict[str, Any], spec: Spec) -> None:
    """Write each output layer's activation into `layers`, so that targets cannot change it.

    pdpsim chooses its defaults to suit the targets, which the old programs did not do.
    """
    for layer in spec.having(OUTPUT):
        keys = layer_mapping(layers[layer.name]) | {"activation": layer.activation}
        if layer.activation == "threshold":
            keys["range"] = [0, 1]
        layers[layer.name] = keys


def path_for_patterns(folder: Path, stem: str, sources: list[Path]) -> Path:
    """Return the path of the new pattern file, avoiding the name of the project's own .pat file."""
    old_folders = {source.parent.resolve() for source in sources if source.suffix.lower() == ".pat"}
    if folder.resolve() in old_folders:
        return folder / f"{stem}-patterns.pat"
    return folder / f"{stem}.pat"


def existing_file(path: Path) -> Path:
    """Return the file with this name in any letter case, or raise an error."""
    found = find_file(path)
    if found is None:
        raise PdpsimError("there is no such file. Check the name and the folder.", path)
    return found


def read_project(
    path: Path, weights: Path | None, patterns: Path | None, program: str | None
) -> tuple[Project, list[Path]]:
    """Read a project in the way that its suffix calls for. Return it and the files it came from."""
    suffix = path.suffix.lower()
    is_script = suffix in (".str", ".par")
    if is_script and (program == "ia" or (not program and is_for_ia(existing_file(path)))):
        if weights or patterns:
            raise PdpsimError("`ia` has no files of weights or of patterns. Leave those out.", path)
        return pdp_words.read_project(existing_file(path))
    if suffix in TLEARN_SUFFIXES and program in (None, "tlearn"):
        return tlearn.read_project(existing_file(path.with_suffix(".cf")), weights, patterns)
    if suffix in (".str", ".net") and program not in ("tlearn", "ia"):
        return pdp_programs.read_project(existing_file(path), weights, patterns, program)
    if suffix == ".bex":
        raise PdpsimError(NOT_READ[suffix], path)
    if suffix == ".ex":
        raise PdpsimError(
            f"a LENS file needs no import. Write a spec with `patterns: {path.name}`.", path
        )
    raise PdpsimError("name a .str or .net file of a 1988 program, or a .cf file of tlearn.", path)
