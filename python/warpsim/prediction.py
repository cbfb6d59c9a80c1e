"""Results, copied out of the library into plain values, named as in the command's JSON."""

import math
from dataclasses import dataclass
from typing import Any

from ._library import Handle, each, from_c, lib

# warpsim_metric
_TIME_US, _TIME_LOW_US, _TIME_HIGH_US, _CYCLES, _WAVES = range(5)
_ACHIEVED_OCCUPANCY = 6
_REGISTERS, _BLOCKS_PER_SM, _WARPS_PER_SM, _THEORETICAL_OCCUPANCY = range(9, 13)
_COUNTERS = range(16, 30)


@dataclass(frozen=True)
class Occupancy:
    blocks_per_sm: int
    warps_per_sm: int
    theoretical: float
    achieved: float | None
    """None where the launch was not simulated."""
    limiters: tuple[str, ...]


@dataclass(frozen=True)
class Prediction:
    time_us: float
    range_us: tuple[float, float]
    cycles: float
    waves: float
    registers: int
    occupancy: Occupancy
    bottleneck: str
    """A sentence."""
    bound_by: str
    """One word for the bottleneck."""
    assumptions: tuple[str, ...]
    counters: dict[str, float]
    units: dict[str, float]
    """How busy each pipe and memory level is, from 0 to 1, busiest first."""
    stalls: dict[str, float]
    """With Launch(explain=True): how the warps spent their cycles, largest share first."""


def read_occupancy(result: Handle) -> Occupancy:
    achieved = _metric(result, _ACHIEVED_OCCUPANCY)
    return Occupancy(
        blocks_per_sm=int(_metric(result, _BLOCKS_PER_SM)),
        warps_per_sm=int(_metric(result, _WARPS_PER_SM)),
        theoretical=_metric(result, _THEORETICAL_OCCUPANCY),
        achieved=None if math.isnan(achieved) else achieved,
        limiters=tuple(map(from_c, each(lib.warpsim_result_limiter, result))),
    )


def read_prediction(result: Handle) -> Prediction:
    return Prediction(
        time_us=_metric(result, _TIME_US),
        range_us=(_metric(result, _TIME_LOW_US), _metric(result, _TIME_HIGH_US)),
        cycles=_metric(result, _CYCLES),
        waves=_metric(result, _WAVES),
        registers=int(_metric(result, _REGISTERS)),
        occupancy=read_occupancy(result),
        bottleneck=from_c(lib.warpsim_result_bottleneck(result)),
        bound_by=from_c(lib.warpsim_result_bound_by(result)),
        assumptions=tuple(map(from_c, each(lib.warpsim_result_assumption, result))),
        counters={from_c(lib.warpsim_metric_name(i)): _metric(result, i) for i in _COUNTERS},
        units=_shares(lib.warpsim_result_unit, result),
        stalls=_shares(lib.warpsim_result_stall, result),
    )


def _metric(result: Handle, metric: int) -> float:
    return float(lib.warpsim_result_metric(result, metric))


def _shares(getter: Any, result: Handle) -> dict[str, float]:
    return {from_c(item.contents.name): item.contents.share for item in each(getter, result)}
