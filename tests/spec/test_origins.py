from pathlib import Path

import pdpsim
from pdpsim.spec.document import DEFAULT, OPTION, SPEC

XOR = "0 0 0\n0 1 1\n1 0 1\n1 1 0\n"
NET = "layers:\n  input: 2\n  hidden: 2\n  output: 1\npatterns: xor.pat\ntraining:\n  lrate: 0.3\n"


def test_a_value_comes_from_the_spec_from_an_option_or_from_neither():
    Path("xor.pat").write_text(XOR)
    Path("net.yaml").write_text(NET)
    document = pdpsim.load("net.yaml", epochs=5, set={"hidden.size": 3}).model.document
    assert document.origin("training", "lrate")[:3] == (SPEC, "net.yaml:7", 7)
    assert document.origin("training", "epochs")[:2] == (OPTION, "--epochs")
    assert document.origin("training", "momentum")[:2] == (DEFAULT, "net.yaml:6")
    assert document.options == {
        "epochs": ("training", "epochs"),
        "hidden.size": ("layers", "hidden", "size"),
    }


def test_a_spec_whose_path_looks_like_an_option_is_still_a_spec():
    Path("--old").mkdir()
    Path("--old/net.yaml").write_text(NET)
    Path("--old/xor.pat").write_text(XOR)
    Path("xor.pat").write_text("0 0 0\n")  # an option would find this one first
    assert len(pdpsim.load("--old/net.yaml").model.patterns) == 4
