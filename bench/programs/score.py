#!/usr/bin/env python3
"""Predict sets of captured jobs, and set the results beside the measured times.

Each SET is a folder of captures. A job named SPACE.VARIANT belongs to a tuning space.
With --arch and --against, the times are those of the same jobs' captures from that other GPU.
"""

import argparse
import itertools
import json
import statistics
import subprocess
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Job:
    name: str
    launches: list[dict[str, Any]]
    unanswered: int

    def total(self, key: str) -> float:
        return float(sum(launch[key] * launch["count"] for launch in self.launches))

    @property
    def total_error(self) -> float:
        return self.total("time_us") / self.total("measured_us") - 1

    @property
    def launch_error(self) -> float:
        misses = (abs(one["time_us"] - one["measured_us"]) * one["count"] for one in self.launches)
        return float(sum(misses)) / self.total("measured_us")


def read_calls(capture: Path) -> list[tuple[str, float | None]]:
    """Each launch's kernel and microseconds, from the logs that warpsim-capture(5) describes."""
    calls = []
    for number in range(len(list(capture.glob("process-*.jsonl")))):
        records = defaultdict(list)
        for line in (capture / f"process-{number}.jsonl").read_text().splitlines():
            record = json.loads(line)
            records[record["type"]].append(record)
        times = {time.get("call", 0): time["ns"] / 1000 for time in records["time"]}
        for index, call in enumerate(records["call"]):
            calls.append((records["launch"][call.get("launch", 0)]["kernel"], times.get(index)))
    return calls


def take_times(report: dict[str, Any], own: Path, other: Path) -> None:
    calls = read_calls(other)
    if [kernel for kernel, _ in calls] != [kernel for kernel, _ in read_calls(own)]:
        raise SystemExit(f"{other} did not run the same kernels as {own}")
    times = defaultdict(list)
    for first, (_, time) in zip(report["predicted_as"], calls, strict=True):
        if time:
            times[first].append(time)
    for launch in report["launches"]:
        launch["measured_us"] = statistics.mean(times[launch["launch"]] or [0])


def predict(options: argparse.Namespace, folder: Path) -> Job:
    command = [options.warpsim, folder, "--json", *(["--arch", options.arch] * bool(options.arch))]
    report = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)
    if options.against:
        take_times(report, folder, options.against / folder.parent.name / folder.name)
    timed = [launch for launch in report["launches"] if launch.get("measured_us")]
    return Job(folder.name, timed, sum(launch["count"] for launch in report["unanswered"]))


def kendall_tau(jobs: list[Job]) -> float:
    times = [(job.total("time_us"), job.total("measured_us")) for job in jobs]
    products = [(a[0] - b[0]) * (a[1] - b[1]) for a, b in itertools.combinations(times, 2)]
    return statistics.mean((product > 0) - (product < 0) for product in products)


def summarise(name: str, jobs: list[Job]) -> None:
    answered = [job for job in jobs if job.launches]
    launches = [launch for job in answered for launch in job.launches]
    count = sum(one["count"] for one in launches)
    held = sum(
        one["count"]
        for one in launches
        if one["range_us"][0] <= one["measured_us"] <= one["range_us"][1]
    )
    print(
        f"{name}: {len(jobs)} jobs, {count} launches, "
        f"{sum(job.unanswered for job in jobs)} unanswered; "
        f"launches {statistics.mean(job.launch_error for job in answered):.1%}, "
        f"totals {statistics.mean(abs(job.total_error) for job in answered):.1%}, "
        f"{held / count:.0%} in range"
    )
    spaces = defaultdict(list)
    for job in answered:
        spaces[job.name.rpartition(".")[0]].append(job)
    for space, variants in spaces.items():
        if space and len(variants) > 1:
            print(f"  tau of {space}: {kendall_tau(variants):.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warpsim", help="the program to score")
    parser.add_argument("sets", nargs="+", type=Path, metavar="SET")
    parser.add_argument("--arch", help="the other GPU")
    parser.add_argument("--against", type=Path, metavar="DIR", help="where its sets are")
    options = parser.parse_args()
    if bool(options.arch) != bool(options.against):
        parser.error("--arch and --against go together")

    for folder in options.sets:
        jobs = [predict(options, capture) for capture in sorted(folder.iterdir())]
        for job in jobs:
            errors = f"{job.total_error:+8.1%}{job.launch_error:8.1%}" if job.launches else ""
            print(f"{job.name:32}{job.total('measured_us'):10.1f} us{errors}")
        summarise(folder.name, jobs)


if __name__ == "__main__":
    main()
