import pytest
from helpers import XOR, net

import pdpsim


@pytest.mark.parametrize(
    ("epoch", "phases"), [(2, [("a", 2)]), (3, [("a", 3)]), (4, [("a", 3), ("b", 1)])]
)
def test_a_snapshot_has_the_phases_until_then_with_the_last_cut_off(epoch, phases):
    spec = net(2, 2, 1, patterns=XOR, epochs=3) | {"phases": [{"name": "a"}, {"name": "b"}]}
    earlier = pdpsim.train(spec, snapshots=1).at(epoch)
    assert [(phase["name"], phase["epochs"]) for phase in earlier.phases] == phases


@pytest.mark.parametrize(
    ("settings", "is_warned"),
    [
        ({"update": "epoch"}, True),
        ({"update": 4}, True),
        ({"update": 3}, False),
        ({"update": "pattern"}, False),
        ({"update": "epoch", "noise": 0.1}, False),
    ],
)
def test_shuffling_is_warned_of_only_if_one_update_takes_every_pattern(caplog, settings, is_warned):
    pdpsim.train(net(2, 2, 1, patterns=XOR), order="shuffled", epochs=1, **settings)
    assert ("does the same for sequential and shuffled" in caplog.text) == is_warned
