"""Which of the 1988 programs a project is for, and what it then means."""

import re
from pathlib import Path

from pdpsim.base.errors import PdpsimError, listed
from pdpsim.base.files import find_file, read_text
from pdpsim.importers.graph import Project
from pdpsim.importers.pdp import layered_project
from pdpsim.importers.pdp_script import Session, follow
from pdpsim.importers.pdp_settling import settling_project
from pdpsim.importers.pdp_words import LAYERED, OWN_MENUS


def read_project(
    path: Path, weights: Path | None, patterns: Path | None, program: str | None
) -> tuple[Project, list[Path]]:
    named = [program if program in OWN_MENUS else LAYERED] if program else list(OWN_MENUS)
    session = likeliest(path, [Session(path.parent, str(name)) for name in named])
    given = {"patterns": patterns, "weights": weights}
    if path.suffix.lower() == ".net":
        for kind, suffix in (("patterns", ".pat"), ("weights", ".wts")):
            given[kind] = given[kind] or find_file(path.with_suffix(suffix))
        if script := find_file(path.with_suffix(".str")):
            session.notes.append(
                f"The settings are the program's defaults. Import {script.name} to get its own."
            )
    for kind, file in given.items():
        if file:
            session.get(kind, file)
    if session.program == LAYERED:
        return layered_project(session, path, program), session.files
    description = f"Imported from the 1988 {session.program} program's {path.name}"
    return settling_project(session, description), session.files


def likeliest(path: Path, sessions: list[Session]) -> Session:
    """The one that can follow the file. If none can, the fault is of the one that got furthest."""
    able, faults = [], []
    for session in sessions:
        try:
            begin(path, session)
        except PdpsimError as fault:
            faults.append((session.commands_obeyed, fault))
            continue
        if session.program == LAYERED:
            return session
        able.append(session)
    if not able:
        raise max(faults, key=lambda each: each[0])[1]
    if [session.program for session in able] == ["iac", "cs"]:
        return able[is_for_cs(path, able[1])]
    if len(able) > 1:
        programs = listed((f"--program {session.program}" for session in able), "or")
        raise PdpsimError(f"this would suit several programs. Say which, with {programs}.", path)
    return able[0]


def begin(path: Path, session: Session) -> None:
    if path.suffix.lower() == ".net" and session.program not in ("aa", "cl"):
        session.get("network", path)
    elif path.suffix.lower() == ".net":
        raise PdpsimError(f"{session.program} has no .net files. Import its script.", path)
    else:
        follow(path, session)
    if session.net is None and not session.settings.keys() & {"nunits", "ninputs"}:
        raise PdpsimError("this script loads no network. Import the .net file itself.", path)
    try:
        session.need_net()
    except PdpsimError as fault:
        raise PdpsimError(fault.message, path) from None


def is_for_cs(path: Path, session: Session) -> bool:
    """cs cannot run without biases or sigmas, and iac has no use for them."""
    template = find_file(path.with_suffix(".tem"))
    if template and re.search(r"\b(goodness|alpha|gamma)\b", text := read_text(template)):
        return "goodness" in text
    return bool(session.need_net().biases or session.need_net().sigmas)
