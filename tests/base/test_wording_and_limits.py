from types import SimpleNamespace

import pytest

from pdpsim import PdpsimError
from pdpsim.base import limits, notation
from pdpsim.base.errors import closest, listed, unknown


def test_an_amount_may_reach_its_limit_but_not_pass_it():
    limits.check(1000, 1000, "units")
    with pytest.raises(PdpsimError, match="too many units: 1,001, and the limit is 1,000"):
        limits.check(1001, 1000, "units")


@pytest.mark.parametrize(
    ("system", "text", "typed"),
    [
        ("posix", "a.pat", "a.pat"),
        ("posix", "i1->h1", '"i1->h1"'),
        ("posix", "$HOME", "'$HOME'"),
        ("nt", "my data\\a.pat", '"my data\\a.pat"'),
        ("nt", "my data\\", '"my data\\\\"'),
        ("nt", 'a\\"b"', '"a\\\\\\"b\\""'),
    ],
)
def test_a_word_is_quoted_as_the_shell_of_its_system_needs(monkeypatch, system, text, typed):
    monkeypatch.setattr(notation, "os", SimpleNamespace(name=system))
    assert notation.typed_word(text) == typed


@pytest.mark.parametrize(
    ("items", "text"),
    [("", ""), ("a", "a"), ("ab", "a and b"), ("abc", "a, b and c"), ("abcde", "a, b and 3 more")],
)
def test_a_long_list_ends_with_a_count_of_the_rest(items, text):
    assert listed(items, most=3) == text


def test_an_unknown_name_gets_the_nearest_or_else_the_choices():
    assert closest("LRAT", ["lrate", "epochs"]) == "lrate"
    assert unknown("key", "x", ["a", "b"]) == "unknown key 'x'. Choose from a or b."
    assert unknown("key", "x", []) == "unknown key 'x'. There is none."


def test_in_python_an_error_names_keywords_but_leaves_commands_and_quoted_text():
    error = PdpsimError("'--at' needs --epochs 5, or `pdpsim test --by a`.", "--set hidden.size")
    expected = "'--at' needs epochs=5, or `pdpsim test --by a`."
    assert str(error) == 'set={"hidden.size": ...}: ' + expected
