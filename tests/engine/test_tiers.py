import itertools
import os
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest
from helpers import (
    COMMAND,
    assert_same_bits,
    narrow_and_wide_nets,
    net,
    process,
    random_patterns,
    refusal,
)

import pdpsim
from pdpsim.engine import Job
from pdpsim.engine.backend import cache, tiers

NETS = narrow_and_wide_nets()
NETS["blocks"] = net(
    70, 37, 9, patterns=random_patterns(100, 70, 9), epochs=2, update="epoch", lrate=0.01
)


@pytest.mark.parametrize("precision", ["float64", "float32"])
@pytest.mark.parametrize("name", NETS)
def test_every_tier_gives_the_same_bits(engine, name, precision):
    engine("interpreted")
    expected = pdpsim.train(NETS[name], precision=precision)
    # Each of these has a general kernel of its own, which is slow to compile in both precisions.
    is_slow = precision == "float32" and expected.model.spec.learns_in_time
    for tier in ("tailored",) if is_slow else ("compiled", "tailored"):
        engine(tier)
        assert_same_bits(pdpsim.train(NETS[name], precision=precision), expected)


@pytest.mark.parametrize("name", ["narrow plain", "narrow constrained", "sparse"])
def test_watching_a_run_does_not_change_it(name):
    watched = pdpsim.train(
        NETS[name],
        gcor=True,
        snapshots=1,
        watch=id,
        watch_every=1,
        test_patterns=NETS[name]["patterns"],
    )
    assert (watched.progress.weights == pdpsim.train(NETS[name]).progress.weights).all()


def test_float32_follows_float64():
    single = pdpsim.train("xor-handbook", precision="float32")
    assert single.epochs == 289
    assert 0 < abs(single.tss - pdpsim.train("xor-handbook").tss).max() < 1e-4


def test_an_unknown_tier_is_named(engine):
    engine("complied")
    assert "Did you mean 'compiled'" in refusal(pdpsim.train, "xor")


WORDS = ("train", "xor-handbook", "--format", "json")


def test_the_cache_survives_a_race_and_damage():
    expected = process(*WORDS).stdout
    env = {"PDPSIM_CACHE": "kernels", "PDPSIM_ENGINE": "tailored"}
    racers = [
        subprocess.Popen([*COMMAND, *WORDS], env=os.environ | env, stdout=subprocess.PIPE)
        for _ in range(2)
    ]
    assert [racer.communicate()[0] for racer in racers] == [expected] * 2
    process(*WORDS, env=env)  # the racers may have cleared each other's work
    warm = process(*WORDS, env=env)
    assert (warm.stdout, b"Compiling" in warm.stderr) == (expected, False)
    (kernel,) = Path("kernels").iterdir()
    data = kernel.read_bytes()
    kernel.write_bytes(data[:2000] + bytes(500) + data[2500:])
    mended = process(*WORDS, env=env)
    assert (mended.stdout, b"Compiling" in mended.stderr) == (expected, True)


def test_compiling_needs_no_writable_cache():
    Path("file").touch()
    done = process(*WORDS, env={"PDPSIM_CACHE": "file/kernels", "PDPSIM_ENGINE": "compiled"})
    assert done.stdout == process(*WORDS).stdout
    assert b"Compiling" in done.stderr and b"did not compile" not in done.stderr


@pytest.fixture
def choices(monkeypatch):
    """The variants that would be compiled, from an empty cache. They are run interpreted."""
    chosen = []

    def compile_it(plan, variant):
        chosen.append("tailored" if variant.plan else "compiled")
        cache.write(variant, b"")

    monkeypatch.setenv("PDPSIM_CACHE", "kernels")
    monkeypatch.setattr(tiers, "compiled_kernel", compile_it)
    monkeypatch.setattr(tiers, "loaded", {})
    return chosen


def job_of(hidden):
    model = pdpsim.load("xor", set={"hidden.size": hidden}).model
    return Job(model.problem(model.patterns))


def test_the_first_shapes_are_tailored_and_then_one_kernel_serves_the_rest(choices):
    for hidden in (11, 12, 13, 14, 15):
        job_of(hidden).choose_tier(epochs=20_000)
    assert choices == ["tailored"] * 3 + ["compiled"] * 2


def test_time_lost_to_interpreting_counts_towards_compiling(choices, monkeypatch):
    job, seconds = job_of(16), itertools.count(step=0.5)
    monkeypatch.setattr(tiers, "time", SimpleNamespace(perf_counter=lambda: next(seconds)))
    for _ in range(6):
        job.choose_tier(epochs=500)
        assert not choices
        job.train(job.new_runs(1))
    with monkeypatch.context() as read_only:
        read_only.setattr(os, "access", lambda *_: False)
        job.choose_tier(epochs=500)
    assert not choices
    job.choose_tier(epochs=500)
    assert choices == ["compiled"]
