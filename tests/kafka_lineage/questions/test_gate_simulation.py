"""The gate against random histories in which the truth is known. `python -m benchmarks.gate` plays 10,000."""

import pytest

from kafka_lineage.facts import History
from kafka_lineage.questions import gate
from kafka_lineage.questions.proofs import Proof
from kafka_lineage.times import DAY, MINUTE
from testbed.gate_histories import NOW
from testbed.gate_simulation import simulate, throughout


def test_it_never_passes_a_used_topic_and_always_passes_an_unused_one_that_was_watched():
    outcome = simulate(range(400))
    assert (outcome.wrongly_passed, outcome.wrongly_blocked) == ([], [])
    assert min(outcome.verdicts["used", "unknown"], outcome.verdicts["unused and watched", "unused"]) > 30
    assert len(outcome.met) == 19


@pytest.mark.parametrize("name", ["watched", "audited", "caught-up", "quiet"])
def test_without_any_one_proof_it_passes_a_used_topic(monkeypatch, name):
    proofs = gate.cluster_proofs
    monkeypatch.setattr(gate, "cluster_proofs", lambda *given: [each for each in proofs(*given) if each.name != name])
    if name == "quiet":
        monkeypatch.setattr(gate, "_quiet", lambda *_: Proof("quiet", []))
    assert any(simulate([seed]).wrongly_passed for seed in range(400))


@pytest.mark.parametrize("length", [0, 90_000, 8 * DAY, 36 * DAY])
def test_a_stretched_fact_equals_its_repeats(length):
    first = NOW - length - 12_345
    assert throughout(first, first + length) == History.of([*range(first, first + length, MINUTE), first + length])
