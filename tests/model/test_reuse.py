from pathlib import Path

import pdpsim

LAYERS = {"input": 1, "output": 1}
ROWS = "".join(f"{x} {x % 7}\n" for x in range(30))


def test_models_that_prepare_a_file_alike_share_one_copy_of_it():
    Path("a.pat").write_text(ROWS)
    first = pdpsim.load({"layers": LAYERS, "patterns": "a.pat"}, holdout=0.2)
    Path("a.pat").unlink()
    assert first.changed(momentum=0.5).model.data is first.model.data
    assert len(first.changed(holdout=0.5).model.held_out) == 15
    assert not first.changed(scale="none").model.scaling.is_used


def test_patterns_are_read_again_when_the_phase_that_gave_them_is_gone():
    Path("a.pat").write_text("0 1\n")
    Path("b.pat").write_text("0 1\n1 0\n")
    run = pdpsim.load({"layers": LAYERS, "patterns": "b.pat", "phases": [{"patterns": "a.pat"}]})
    assert len(run.model.patterns) == 1
    assert len(run.changed(phases="none").model.patterns) == 2
