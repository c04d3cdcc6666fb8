"""What differs between Linux, macOS and Windows, and between their shells."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import COMMAND, ROOT, posix_only, process, refusal

import pdpsim
from pdpsim.base.notation import typed_word

WORDS = ["xor.yaml", "sub\\n.yaml", "my net.yaml", "i1->h1", "layers.*.leak=0.2", "[1, 2]", "a&b"]
WORDS += ["it's", 'a "b"', "$HOME", "folder\\", "`x`", ""]


def test_a_printed_word_reaches_the_program_as_it_was():
    words = " ".join(
        map(typed_word, [sys.executable, "-c", "import sys; print(sys.argv[1:])", *WORDS])
    )
    assert subprocess.check_output(words, shell=True, text=True).strip() == repr(WORDS)


def test_ordinary_words_get_the_quotes_that_every_shell_knows():
    assert [typed_word(w) for w in ("lrate=0.1,0.5", "a b", "i1->h1")] == [
        *("lrate=0.1,0.5", '"a b"', '"i1->h1"')
    ]


def test_the_manual_puts_no_command_in_single_quotes():
    for page in (ROOT / "README.md", *(ROOT / "docs").rglob("*.md")):
        lines = page.read_text(encoding="utf-8").splitlines()
        assert [line for line in lines if line.startswith("$ ") and " '" in line] == []


@posix_only
@pytest.mark.parametrize(
    "line",
    ["train xor --save a.npz >&-", "shell xor <&-", "--help >&-", "train xor --save a.npz 2>&-"],
)
def test_a_stream_that_is_closed_from_the_start_is_passed_over(line):
    done = subprocess.run(
        f"{' '.join(map(typed_word, COMMAND))} {line}", shell=True, capture_output=True
    )
    assert (done.returncode, b"Traceback" in done.stderr) == (0, False)
    assert Path("a.npz").exists() == ("--save" in line)


def test_the_shell_ends_quietly_when_its_input_is_the_null_device():
    done = process("shell", "or", stdin=subprocess.DEVNULL)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_run_is_kept_beside_a_file_that_is_open_in_another_program(monkeypatch):
    def as_on_windows(source, target, replace=os.replace):
        if Path(target).name == "a.npz":
            raise PermissionError(13, "Access is denied")
        replace(source, target)

    pdpsim.train("or", save="a.npz")
    Path("a-2.npz").write_text("someone's")
    with Path("a.npz").open("rb"):
        if os.name != "nt":
            monkeypatch.setattr(os, "replace", as_on_windows)
        said = refusal(pdpsim.train, "xor-handbook", save="a.npz")
    assert "another program may have it open" in said and "a-3.npz" in said
    assert [pdpsim.load(name).epochs for name in ("a.npz", "a-3.npz")] == [2, 289]
    assert sorted(path.name for path in Path().iterdir()) == ["a-2.npz", "a-3.npz", "a.npz"]


def test_help_lists_a_commands_own_options_first(cli):
    text = cli("train --help").stdout
    places = [
        text.index(f"\n  {option} ") for option in ("--save", "--format", "--lrate", "--cycles")
    ]
    assert places == sorted(places) and "\n  MODEL\n" not in text


def test_every_example_is_listed_under_one_topic(cli):
    lines = cli("examples").stdout.splitlines()
    listed = [line.split()[0] for line in lines if line.startswith("  ")]
    assert sorted(listed) == sorted(path.stem for path in (ROOT / "networks").iterdir())
    assert max(map(len, lines)) <= 80


def test_a_checkpoint_that_is_blocked_does_not_end_the_training(monkeypatch):
    blocked = iter([True])

    def once_in_use(source, target, replace=os.replace):
        if Path(target).name == "a.npz" and next(blocked, False):
            raise PermissionError(13, "Access is denied")
        replace(source, target)

    monkeypatch.setattr("pdpsim.storage.checkpoints.CHECKPOINT_SECONDS", -1)
    monkeypatch.setattr(os, "replace", once_in_use)
    pdpsim.train("xor", epochs=10, save="a.npz", watch_every=2)
    assert pdpsim.load("a.npz").epochs == 10


def test_the_command_that_import_suggests_can_be_typed(cli):
    script = ROOT / "tests/reference/pdp/xor-by-epoch/pdp/case.str"
    said = cli(f'import "{script.as_posix()}" --out "my labs"').stderr
    assert f"pdpsim train {typed_word(str(Path('my labs/case.yaml')))}" in said


def test_a_folder_whose_name_is_like_an_option_keeps_its_name_in_python():
    with pytest.raises(pdpsim.PdpsimError, match="--old"):
        pdpsim.load("data/--old/x.yaml")
