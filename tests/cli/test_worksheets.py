"""Worksheets: what is read from one, what its page shows, and what it is not allowed to do."""

import html
import re
from pathlib import Path

import pytest
from helpers import ROOT, write

from pdpsim.base import confinement, limits
from pdpsim.cli.worksheet.page import worksheet_html
from pdpsim.cli.worksheet.performing import Performer
from pdpsim.cli.worksheet.reading import read_worksheet
from pdpsim.cli.worksheet.steps import File, Typed

FENCE = "```"


def commands_in(text):
    return [(step.line, step.text) for step in read_worksheet(text).steps]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Try:\n$ pdpsim train xor\nIt works.", [(2, "pdpsim train xor")]),
        ("**Answer:** $ pdpsim train xor", [(1, "pdpsim train xor")]),
        ("1. See\n\n   $pdpsim train xor", [(3, "pdpsim train xor")]),
        ("```\npdpsim train xor\n```", [(2, "pdpsim train xor")]),
        ("~~~bash\n$ pdpsim train \\\n  xor\n~~~", [(2, "pdpsim train xor")]),
        ("```console\n$ pdpsim sweep xor\n  pdpsim train xor\n```", [(2, "pdpsim sweep xor")]),
        ("PS C:\\Users\\me> pdpsim train xor", [(1, "pdpsim train xor")]),
        ("(venv) me@mac ~ % pdpsim train xor", [(1, "pdpsim train xor")]),
        ("**Answer:** See\n    $ pdpsim train xor", [(2, "pdpsim train xor")]),
        ("**Answer:**\n`pdpsim train xor`", [(2, "pdpsim train xor")]),
        ("**Answer:**\n\npdpsim train xor\n--seed 2", [(3, "pdpsim train xor --seed 2")]),
        ("**Answer:** pdpsim says so\n\n# Next\n\npdpsim train xor", []),
        ("Type `$ pdpsim train xor`. It costs\n$ 5.", []),
        ("````markdown\n$ pdpsim train xor\n````", []),
    ],
)
def test_commands_are_found_as_students_write_them(text, expected):
    assert commands_in(text) == expected


def test_files_and_the_shells_lines_are_steps_too():
    steps = read_worksheet('```yaml title="a b.yaml"\nx: 1\n```\npdp> step 4\n').steps
    assert steps == [File(1, "a b.yaml", "x: 1\n"), Typed(4, True, "step 4", [])]


@pytest.fixture
def perform(monkeypatch):
    """Runs a worksheet in this process, confined to own/ with the worksheet in beside/."""
    top = Path.cwd().resolve()
    write("secret.pat", "SECRET 0 0 0\n")
    for name in ("own", "beside"):
        (top / name).mkdir()
    monkeypatch.chdir("own")
    monkeypatch.setattr(
        confinement, "current", confinement.Confinement(top / "own", top / "beside")
    )

    def run(text):
        worksheet, performer = read_worksheet(text), Performer()
        outcomes = [performer.perform(step) for step in worksheet.steps]
        return outcomes, worksheet_html(worksheet, outcomes, top / "beside" / "work.md")

    return run


@pytest.mark.parametrize(
    "command",
    [
        "train xor --save ../x.npz",
        "train xor --save .x.npz",
        "plot error xor --train --out ../x.png",
        "report xor --train --out ../x.html",
        "sweep xor --seeds 2 --out ../x.csv",
        "sweep xor --seeds 2 --items ../x.csv",
        "sweep xor --seeds 2 --curves ../x.csv",
        "test xor --train --items ../x.csv",
        "generate xor --out ../x.pat",
        "generate xor > ../x.pat",
        "examples --copy ../x",
        "examples --copy ../beside",
        "shell xor\npdp> save ../x.yaml",
        "shell xor\npdp> save ../x.npz",
        f"examples\n{FENCE}\n{FENCE}text title=../x.pat\n0 0",
    ],
)
def test_nothing_is_written_outside_its_folder(perform, command):
    outcomes, _ = perform(f"{FENCE}console\n$ pdpsim {command}\n{FENCE}")
    assert "writes only in its own folder" in outcomes[-1].printed and outcomes[-1].status
    assert sorted(path.name for path in Path("..").rglob("*")) == ["beside", "own", "secret.pat"]


@pytest.mark.parametrize(
    "command",
    [
        "test xor --patterns ../secret.pat",
        "test xor --patterns link.pat",
        "test xor --patterns .hidden.pat",
        "train ../secret.pat.yaml",
        "predict xor ../secret.pat",
        "shell xor --script ../secret.pat",
        "import ../secret.net --out x",
        "plot sweep ../secret.pat",
        "plot items ../secret.pat",
        "generate memory --table ../secret.pat",
    ],
)
def test_nothing_is_read_from_further_off(perform, command):
    write("../beside/.hidden.pat", "SECRET 0 0 0\n")
    if "link" in command:
        try:
            Path("../beside/link.pat").symlink_to(Path("../secret.pat").resolve())
        except OSError:
            pytest.skip("this system makes no links")
    (outcome,), page = perform(f"$ pdpsim {command}")
    assert outcome.status and "SECRET" not in page
    assert "reads only the files beside it" in outcome.printed or "link" in command


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("python -c 1", "runs only pdpsim"),
        ("pdpsim train xor && ls", "cannot use '&&'"),
        ("pdpsim sweep xor --seeds 2 --scheduler nowhere", "may not use a cluster"),
        ("pdpsim report work.md --out a.html", "may not run a worksheet"),
    ],
)
def test_only_pdpsim_runs_and_only_here(perform, command, said):
    (outcome,), _ = perform(f"{FENCE}console\n$ {command}\n{FENCE}")
    assert outcome.status and said in outcome.printed


def test_files_beside_it_are_read_but_do_not_get_in_the_way(perform):
    write("../beside/data/Mine.pat", "mine 0 1 1\n")
    write("../beside/made.pat", "left over\n")
    outcomes, _ = perform(
        "$ pdpsim test xor --patterns data/mine.pat\n$ pdpsim generate and --out made.pat"
    )
    assert [outcome.status for outcome in outcomes] == [0, 0] and "mine" in outcomes[0].printed
    assert Path("../beside/made.pat").read_text() == "left over\n"


def test_html_stays_text_and_nothing_is_fetched(perform):
    _, page = perform(
        "<script>a</script> [b](javascript:c) ![d](http://example.com/e.png) ![f](../secret.pat)\n"
        f'{FENCE}text title="<i>.pat"\n<b> 0 0 0\n{FENCE}\n'
        '$ pdpsim test xor --patterns "<i>.pat"\n'
    )
    body = page.partition("<main>")[2].partition("</main>")[0]
    assert set(re.findall(r"<(\w+)", body)) == {"p", "span", "div", "pre"}
    assert "&lt;script&gt;a" in body and "&lt;b&gt;" in body


def test_the_page_has_real_output_and_figures_and_loses_no_line(perform):
    _, page = perform(
        f"{FENCE}console\nMy guess first.\n$ pdpsim train xor-handbook\n...\nSolved in epoch 5.\n"
        f"$ pdpsim shell and\npdp> train\n{FENCE}\nThen:\npdp> plot boundary --out and.png\n\n"
        "![The line](and.png)"
    )
    assert "Solved in epoch 289" in page and page.count("<img") == 1 and "The line" in page
    assert re.findall(r'<pre class="own">(.*?)</pre>', page) == [
        "My guess first.",
        "Solved in epoch 5.",
    ]


def test_a_lab_is_copied_filled_in_and_made_into_a_page(cli):
    cli("examples --copy course --labs")
    labs = sorted(path.name for path in Path("course").glob("*.md"))
    assert len(labs) == 16 and labs[-1] == "glossary.md" and Path("course/unit.yaml").exists()
    lab = Path("course/08-hidden.md")
    text = lab.read_text(encoding="utf-8")
    assert text.count("**Answer:**") == 4 and "../" not in text
    answer = "**Answer:** Café.\n$ pdpsim test xor-hand-skip --lesion h9"
    lab.write_bytes(text.replace("**Answer:**", answer, 1).replace("\n", "\r\n").encode("utf-16"))
    before = set(Path().rglob("*"))
    done = cli("report course/08-hidden.md --out work.html", 1)
    assert re.search(r"08-hidden.md:\d+: .*unknown unit 'h9'", done.stderr)
    page = html.unescape(Path("work.html").read_text(encoding="utf-8"))
    assert "Café." in page and "unknown unit 'h9'" in page and page.count("<img") == 3
    assert "did not print" not in page
    assert set(Path().rglob("*")) - before == {Path("work.html")}


def test_a_worksheet_that_never_ends_is_stopped(cli):
    write("work.md", "$ pdpsim train xor --ecrit 0 --epochs 1000000000\n$ pdpsim examples\n")
    assert "limit of 0.5 seconds" in cli("report work.md --out a.html --time-limit 0.5", 1).stderr
    assert "Not run" in Path("a.html").read_text(encoding="utf-8")


def test_a_worksheet_that_writes_too_much_is_stopped(cli, monkeypatch):
    monkeypatch.setattr(limits, "WORKSHEET_FILES_BYTES", 1000)
    write("work.md", "$ pdpsim generate parity --size 10 --out a.pat\n")
    assert "Save less" in cli("report work.md --out a.html", 1).stderr


def test_each_term_of_the_glossary_is_explained_in_its_lab():
    glossary = (ROOT / "docs/labs/glossary.md").read_text(encoding="utf-8")
    rows = re.findall(r"(?m)^\| ([\w -]+)[^|]* \| .* \| (\d+)", glossary)
    assert len(rows) > 50
    for term, number in rows:
        (lab,) = (ROOT / "docs/labs").glob(f"{int(number):02}-*.md")
        marked = " ".join(re.findall(r"\*(\w[\w\s-]*)\*", lab.read_text(encoding="utf-8")))
        assert term.lower()[:5].strip() in marked.lower(), term


@pytest.mark.parametrize(
    "text",
    [
        "```console\n$ pdpsim weights and\n$ # a remark\nforty-two\n```",
        "[Answer]: forty-two",
        "``` it is forty-two\n```",
        "```yaml title=a.yaml\nlayers: 1\n\nforty-two",
        "forty-two is 2*3*7",
    ],
)
def test_nothing_that_is_typed_is_lost(perform, text):
    _, page = perform(text)
    assert "forty-two" in page and "<em>" not in page


def test_a_block_that_is_not_closed_fails(perform):
    (outcome,), page = perform(
        "Text\n```yaml title=a.yaml\nx: 1\n```console\n$ pdpsim examples\n```"
    )
    assert "not closed" in outcome.printed and "failed on line 2" in page


def test_a_word_processors_dashes_and_quotes_are_understood(perform):
    (outcome,), _ = perform("$ pdpsim test xor-hand-skip —input ‘0 1’ >out.txt")
    assert not outcome.status and "probe1" in Path("out.txt").read_text(encoding="utf-8")


def test_a_missing_file_is_called_missing(perform):
    outcomes, _ = perform(
        "```yaml title=a.yaml\nlayers: {input: 2, output: 1}\npatterns: a.pat\n```\n"
        "$ pdpsim train a.yaml"
    )
    assert "there is no pattern file 'a.pat'" in outcomes[-1].printed


def test_a_picture_of_ones_own_is_not_taken_for_a_figure_of_the_same_name(perform):
    write("../beside/mine/a.png", b"picture")
    _, page = perform("$ pdpsim plot network and --out a.png\n\n![Mine](mine\\a.png)")
    assert page.count("<img") == 2


def test_an_answer_keeps_its_lines_and_its_signs(perform):
    working = "- 0.25*1*-1\n6. six\n-----\nw1 + w2"
    _, page = perform(f"**Answer:**\n\n{working}\n### Question 2\n\n- a list")
    assert f'<p class="answer">{working}</p>' in page and "<li>a list</li>" in page
