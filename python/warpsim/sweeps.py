"""Every combination of macros and launch parameters, ranked."""

import itertools
import math
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from typing import Any

from .arch import ArchLike, as_arch
from .errors import UsageError
from .kernel import Code, compiler_flags
from .launch import Launch
from .ranking import Build, Row, make_row, predict_all, ranked

MAX_COMBINATIONS = 1_000_000


def sweep(
    code: Code,
    arch: ArchLike,
    launch: Launch | Callable[[dict[str, Any]], Launch],
    *,
    name: str | None = None,
    defines: Mapping[str, Any] | None = None,
    params: Mapping[str, Any] | None = None,
    where: Callable[[dict[str, Any]], bool] | None = None,
    flags: Sequence[str] = (),
    executor: Executor | None = None,
    progress: bool = False,
) -> list[Row[dict[str, Any]]]:
    """Predict each combination of `defines` and `params` that `where` accepts, fastest first.

    Both map names to a list of values, or to one. `defines` are macros; `params` only reach
    `launch` and `where`. Those two are called here, not on the executor, so they need not pickle.
    A combination that fails is a row too, after the others.
    """
    defines, params = defines or {}, params or {}
    if both := defines.keys() & params.keys():
        raise UsageError(f"{min(both)} is in both defines and params")
    if isinstance(code, os.PathLike) or (isinstance(code, str) and os.path.exists(code)):
        code = os.path.abspath(code)  # a worker has a working folder of its own

    configs = list(filter(where or (lambda _: True), _combinations({**defines, **params})))
    variants = [
        (
            Build(code, name, compiler_flags({macro: config[macro] for macro in defines}, flags)),
            launch(config) if callable(launch) else launch,
        )
        for config in configs
    ]
    answers = predict_all(as_arch(arch), variants, executor, progress)
    return ranked(map(make_row, configs, answers))


def _combinations(space: Mapping[str, Any]) -> Iterable[dict[str, Any]]:
    axes = [
        list(itertools.islice(values, MAX_COMBINATIONS + 1))
        if isinstance(values, Iterable) and not isinstance(values, str)
        else [values]
        for values in space.values()
    ]
    if math.prod(map(len, axes)) > MAX_COMBINATIONS:
        raise UsageError(f"a sweep takes at most {MAX_COMBINATIONS:,} combinations")
    return (dict(zip(space, values, strict=True)) for values in itertools.product(*axes))
