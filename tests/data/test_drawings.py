"""Letters that are drawn, for a layer with a shape."""

import pytest
from helpers import net, refusal, table, values, write

import pdpsim

T = [1, 1, 1, 0, 1, 0, 0, 1, 0]
L = [1, 0, 0, 1, 0, 0, 1, 1, 1]
GRID = {"shape": [3, 3]}
STYLES = {
    "hashes": ("### / .#. / .#.", "#.. / #.. / ###"),
    "stars": ("*** / .*. / .*.", "*.. / *.. / ***"),
    "spaced": ("# # # / . # . / . # .", "  # . . /   # . . /   # # #"),
    "numbers": ("1 1 1 / 0 1 0 / 0 1 0", "1 0 0 / 1 0 0 / 1 1 1"),
    "digits": ("111 / 010 / 010", "100 / 100 / 111"),
    "commas": ("1,1,1 / 0,1,0 / 0,1,0", "1,0,0 / 1,0,0 / 1,1,1"),
}


def read(text, spec=None):
    return pdpsim.load(spec or net(GRID, 2), patterns=table(text, "a.txt")).model.patterns


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize(
    ("layout", "names"),
    [
        ("{} / 0 1 /  / {} / 1 0", ["p1", "p2"]),
        ("# my letters /  / T / {} / 0 1 /  /  / L # ell / {} / 1 0 / ", ["T", "L"]),
        ("T 0 1 / {} /  / big L 1 0 / {}", ["T", "big L"]),
        ("7: / {} / -> 0 1 /  / name: 1 / {} / target: 1 0", ["7", "1"]),
        ("T | 0 1 / {} /  / L / {} | 1 0", ["T", "L"]),
        ("{} / tee /  / {} / ell", ["p1", "p2"]),
        ("T / {} /  / L / {}", ["T", "L"]),
        ("1 / {} /  / 0 / {}", ["1", "0"]),
    ],
)
def test_drawings_as_people_write_them(layout, names, style):
    patterns = read(layout.format(*STYLES[style]))
    assert (values(patterns), patterns.names) == ([[*T, 0, 1], [*L, 1, 0]], names)


def test_marks_are_the_ends_of_the_units_range():
    path = table("{} /  / {}".format(*STYLES["hashes"]), "a.txt")
    run = pdpsim.load("hopfield", patterns=path, set={"pool.shape": [3, 3]})
    assert run.model.patterns.inputs.tolist() == [[2 * v - 1 for v in each] for each in (T, L)]


@pytest.mark.parametrize(
    "text", ["### #.. / .#. #.. / .#. ###", "### / .#. / .#. / #.. / #.. / ###"]
)
def test_targets_may_be_drawn(text):
    spec = net(GRID, 9, output=GRID | {"activation": "tanh"})
    assert values(read(text, spec)) == [T + [2 * value - 1 for value in L]]


def test_drawings_in_a_spec_a_later_file_and_a_saved_run():
    rows = "T\n###\n.#.\n.#.\n\nL\n#..\n#..\n###\n"
    run = pdpsim.train(net(GRID, "auto", patterns=rows, epochs=2))
    run.save("a.npz")
    for source in ("a.npz", write("a.yaml", run.to_spec())):
        again = pdpsim.load(source)
        assert values(again.test(write("b.txt", "T\n###\n.#.\n.#.")).patterns) == [[*T, 0, 1]]
        assert not again.test(write("b.txt", "odd\n###\n.#.\n.##")).patterns.has_targets


@pytest.mark.parametrize(
    "text",
    [
        "T / 1 1 1 / 0 1 0 / 0 1 0 / 0 1 / L / 1 0 0 / 1 0 0 / 1 1 1 / 1 0",
        "T + + + / . + . / . + . / . + /  / L + . . / + . . + + + + .",
        "# ### / # .#. / # .#. / 1 1 1 0 1 0 0 1 0 0 1 /  / 1 0 0 1 0 0 1 1 1 1 0",
    ],
)
def test_plain_and_wrapped_rows_are_still_read(text):
    assert values(read(text)) == [[*T, 0, 1], [*L, 1, 0]]


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ("L / #.. / #. / ### / 1 0", "a.txt:9: expected row 2 of 3, with 3 marks, but found '#.'"),
        ("#... / #.. / ### / 1 0", "a.txt:7: expected row 1 of 3"),
        ("L / #.. / #o. / ### / 1 0", "a.txt:9: expected row 2 of 3"),
        ("L / #.. / ###", "a.txt:7: this drawing has 2 rows, not 3"),
        ("L / #.. / #.. / #.. / ###", "a.txt:11: this drawing has more than 3 rows"),
        ("L / #.. / #.. / ### / 1 0 0", "a.txt:7: this drawing has 3 targets, and needs 2"),
    ],
)
def test_a_faulty_drawing_has_its_line(second, message):
    assert message in refusal(read, f"T / ### / .#. / .#. / 0 1 /  / {second}")


def test_a_layer_with_no_shape_is_told_to_have_one():
    text = "T / ### / .#. / .#. / 0 1"
    assert "with `shape: [3, 3]`" in refusal(read, text, net(9, 2))
    assert values(read(text)) == [[*T, 0, 1]]
