#!/usr/bin/env python3
"""Score warpsim on suites of measured launches: error, ranges, and the ranking of each space."""

import argparse
import json
import math
import statistics
import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any

WORST_KERNELS = 5


@dataclass
class Variant:
    predicted: float  # infinite where there is no answer
    measured: float


@dataclass
class Ranking:
    tau: float
    first_pick: float
    best_of_five: float

    def __str__(self) -> str:
        return (
            f"tau {self.tau:.2f}, first pick {self.first_pick:+.1%}, "
            f"best of five {self.best_of_five:+.1%}"
        )


def order(a: float, b: float) -> int:
    return (a > b) - (a < b)


def rank(variants: list[Variant]) -> Ranking:
    """Kendall's tau-a, and how much slower the picks are than the true best.

    Of variants that tie in prediction, the slowest is picked first.
    """
    tau = statistics.mean(
        order(a.predicted, b.predicted) * order(a.measured, b.measured)
        for a, b in combinations(variants, 2)
    )
    picks = [v.measured for v in sorted(variants, key=lambda v: (v.predicted, -v.measured))]
    return Ranking(tau, picks[0] / min(picks) - 1, min(picks[:5]) / min(picks) - 1)


def replay(warpsim: str, suite: Path) -> dict[str, Any]:
    command = [warpsim, "validate", "--replay", str(suite), "--json"]
    done = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    if done.returncode:
        sys.exit(done.returncode)  # warpsim has said why
    return json.loads(done.stdout)


def spaces_of(suite: Path, verdict: dict[str, Any]) -> dict[str, list[Variant]]:
    cases = json.loads(suite.read_bytes())["cases"]
    measured = [case for case in cases if case.get("measured", {}).get("time_us")]
    spaces = defaultdict(list)
    for case, answer in zip(measured, verdict["cases"], strict=True):
        if "space" in case:
            predicted = answer["predicted_us"] or math.inf
            spaces[case["space"]].append(Variant(predicted, answer["measured_us"]))
    return {name: variants for name, variants in spaces.items() if len(variants) > 1}


def print_errors(verdict: dict[str, Any]) -> None:
    kernels, cases = verdict["kernels"], verdict["cases"]
    worst = sorted(kernels, key=kernels.get, reverse=True)[:WORST_KERNELS]
    ranges = [case["range_us"] for case in cases if "range_us" in case]
    print(f"  {len(cases)} launches of {len(kernels)} kernels, {verdict['unanswered']} unanswered")
    print(
        f"  error {verdict['error']:.1%}, median {verdict['median_error']:.1%}; "
        f"{verdict['within_10_percent']:.0%} of launches within 10%"
    )
    print("  worst kernels: " + ", ".join(f"{name} {kernels[name]:.0%}" for name in worst))
    print(
        f"  ranges hold {verdict['range_covers']:.0%}, "
        f"median high/low {statistics.median(high / low for low, high in ranges):.2f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="+", type=Path, metavar="SUITE.json")
    parser.add_argument("--warpsim", default="build/warpsim", help="default: %(default)s")
    args = parser.parse_args()

    rankings = []
    for suite in args.suites:
        verdict = replay(args.warpsim, suite)
        print(f"{suite} ({verdict['arch']})")
        print_errors(verdict)
        for name, variants in spaces_of(suite, verdict).items():
            rankings.append(rank(variants))
            print(f"  space {name}, {len(variants)} variants: {rankings[-1]}")
    if len(rankings) > 1:
        mean = Ranking(
            statistics.mean(one.tau for one in rankings),
            statistics.mean(one.first_pick for one in rankings),
            statistics.mean(one.best_of_five for one in rankings),
        )
        print(f"Mean of {len(rankings)} spaces: {mean}")


if __name__ == "__main__":
    main()
