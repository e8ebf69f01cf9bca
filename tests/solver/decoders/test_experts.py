"""The rules against their mistake bounds, with adversaries that search for the worst outcome."""

import copy
import math
from functools import cache
from itertools import product

import numpy as np
import pytest

from ahc022.solver.decoders._experts import BinomialWeight, Conservative, Halving, Randomised


def worst_with_a_perfect_expert(make, n):
    """The most expected mistakes that any advice and outcomes can force, one expert being right."""

    @cache
    def worst(live):
        most = 0.0
        for saying_hot, hot in product(range(1, live), (False, True)):
            rule, advice = make(live), np.arange(live) < saying_hot
            mistake = abs(hot - rule.chance_of_hot(advice))
            rule.learn(advice, hot)
            left = np.count_nonzero(rule.weights())
            if left < live:
                most = max(most, mistake + worst(left))
            else:
                assert mistake == 0, "a mistake that drops nobody could be repeated for ever"
        return most

    return worst(n)


def worst_with_k_faults(n, k):
    """The most mistakes that can be forced on the binomial rule, over all advice and outcomes."""
    known = {}

    def worst(rule):
        groups = [np.flatnonzero(rule.faults == j) for j in range(k + 1)]
        state = (rule.m, *map(len, groups))
        if state not in known:
            known[state] = 0
            for counts in product(*(range(len(group) + 1) for group in groups)):
                advice = np.zeros(n, bool)
                for group, count in zip(groups, counts, strict=True):
                    advice[group[:count]] = True
                for hot in (False, True):
                    after = copy.deepcopy(rule)
                    after.learn(advice, hot)
                    if after.faults.min() <= k:
                        mistake = rule.chance_of_hot(advice) != hot
                        known[state] = max(known[state], mistake + worst(after))
        return known[state]

    return worst(BinomialWeight(n, k))


@pytest.mark.parametrize("rule", [Halving, Conservative, lambda n: Randomised(n, 0.5)])
@pytest.mark.parametrize("n", [1, 2, 7, 8, 40])
def test_majority_rules_make_at_most_log2_n_mistakes(rule, n):
    assert worst_with_a_perfect_expert(rule, n) == math.floor(math.log2(n))


@pytest.mark.parametrize("n", [2, 8, 40])
@pytest.mark.parametrize(
    ("c", "bound"), [(0, math.log), (Randomised.BEST_C, lambda n: math.log2(n) / 2)]
)
def test_randomised_rule_keeps_its_expected_bound(c, bound, n):
    assert 0.7 * bound(n) < worst_with_a_perfect_expert(lambda n: Randomised(n, c), n) <= bound(n)


def test_randomised_chance_rises_in_a_line():
    rule = Randomised(10, 0.2)
    chances = [rule.chance_of_hot(np.arange(10) < hot) for hot in range(11)]
    assert chances == pytest.approx(np.interp(range(11), [2, 8], [0, 1]))


def test_only_the_conservative_rule_spares_a_wrong_minority():
    advice = np.array([True, True, False])
    plain, conservative = Halving(3), Conservative(3)
    plain.learn(advice, True)
    conservative.learn(advice, True)
    assert plain.weights().tolist() == [1, 1, 0]
    assert conservative.weights().tolist() == [1, 1, 1]


@pytest.mark.parametrize(("n", "k", "bound"), [(8, 1, 5), (8, 0, 3), (4, 1, 4), (3, 2, 6)])
def test_binomial_rule_keeps_its_bound_against_every_adversary(n, k, bound):
    assert BinomialWeight(n, k).m == bound
    assert bound - 1 <= worst_with_k_faults(n, k) <= bound


@pytest.mark.parametrize("k", [0, 1, 3])
def test_binomial_rule_keeps_its_bound_with_many_experts(k):
    rng = np.random.default_rng(k)
    for _ in range(20):
        rule, errors, mistakes = BinomialWeight(100, k), np.zeros(100), 0
        bound = rule.m
        for _ in range(40):
            advice = rng.random(100) < 0.5
            hot = not rule.chance_of_hot(advice)
            if (errors + (advice != hot)).min() <= k:
                mistakes += 1
            else:
                hot = not hot
            errors += advice != hot
            rule.learn(advice, hot)
        assert bound / 2 < mistakes <= bound
