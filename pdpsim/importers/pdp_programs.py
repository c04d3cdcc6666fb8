"""Finding which of the 1988 programs a project is for, and reading it as that program would."""

import re
from pathlib import Path

from pdpsim.base.errors import PdpsimError, listed
from pdpsim.base.files import find_file, read_text
from pdpsim.importers.graph import Project
from pdpsim.importers.pdp_layered import layered_project
from pdpsim.importers.pdp_script import follow
from pdpsim.importers.pdp_session import ScriptState
from pdpsim.importers.pdp_settling import settling_project
from pdpsim.importers.pdp_vocabulary import LAYERED, OWN_MENUS


def read_project(
    path: Path, weights: Path | None, patterns: Path | None, program: str | None
) -> tuple[Project, list[Path]]:
    """Read a .str script or a .net file. Return the project and the files that it came from."""
    if not program:
        candidates = list(OWN_MENUS)
    elif program in ("bp", "pa"):
        candidates = [LAYERED]
    else:
        candidates = [program]
    session = likeliest_session(path, candidates)
    if path.suffix.lower() == ".net":
        patterns = patterns or find_file(path.with_suffix(".pat"))
        weights = weights or find_file(path.with_suffix(".wts"))
        if script := find_file(path.with_suffix(".str")):
            session.notes.append(
                f"The settings are the program's defaults. Import {script.name} to get its own."
            )
    if patterns:
        session.load("patterns", patterns)
    if weights:
        session.load("weights", weights)
    if session.program == LAYERED:
        return layered_project(session, path, program), session.files
    description = f"Imported from the 1988 {session.program} program's {path.name}"
    return settling_project(session, description), session.files


def likeliest_session(path: Path, programs: list[str]) -> ScriptState:
    """Try the file in each program, and return the session of the one that can follow it.

    If none can, raise the error of the one that got furthest.
    """
    sessions = {}
    faults = []
    for program in programs:
        session = ScriptState(path.parent, program)
        try:
            read_into(session, path)
        except PdpsimError as fault:
            faults.append((session.commands_obeyed, fault))
            continue
        if program == LAYERED:
            return session
        sessions[program] = session
    if not sessions:
        _, furthest_fault = max(faults, key=lambda each: each[0])
        raise furthest_fault
    if list(sessions) == ["iac", "cs"]:
        return sessions["cs" if is_for_cs(path, sessions["cs"]) else "iac"]
    if len(sessions) > 1:
        options = listed((f"--program {program}" for program in sessions), "or")
        raise PdpsimError(f"this would suit several programs. Say which, with {options}.", path)
    (session,) = sessions.values()
    return session


def read_into(session: ScriptState, path: Path) -> None:
    """Follow a script or load a .net file, and check that the session then has a net."""
    if path.suffix.lower() != ".net":
        follow(path, session)
    elif session.program in ("aa", "cl"):
        raise PdpsimError(f"{session.program} has no .net files. Import its script.", path)
    else:
        session.load("network", path)
    if session.net is None and not session.settings.keys() & {"nunits", "ninputs"}:
        raise PdpsimError("this script loads no network. Import the .net file itself.", path)
    try:
        session.need_net()
    except PdpsimError as fault:
        raise PdpsimError(fault.message, path) from None


def is_for_cs(path: Path, session: ScriptState) -> bool:
    """True if a project that both iac and cs could follow is meant for cs.

    The variables in its .tem file (the screen's layout) may tell. If not, its net does: cs cannot
    run without biases or sigmas, and iac has no use for them.
    """
    if template := find_file(path.with_suffix(".tem")):
        text = read_text(template)
        if re.search(r"\b(goodness|alpha|gamma)\b", text):
            return "goodness" in text
    net = session.need_net()
    return bool(net.biases or net.sigmas)
