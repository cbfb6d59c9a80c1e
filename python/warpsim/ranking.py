"""Predicting many variants on an executor: what the sweep and the adapters share."""

import contextlib
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Generic, TypeAlias, TypeVar

from tqdm import tqdm

from .arch import Arch
from .errors import CompileError, Error, MissingToolkitError, UsageError
from .kernel import Code, Kernel
from .launch import Launch
from .prediction import Prediction

Config = TypeVar("Config")
Answer: TypeAlias = Prediction | Error

# Enough to outweigh sending a work item and loading its kernel; few enough to share out.
_LAUNCHES_PER_ITEM = 16


@dataclass(frozen=True)
class Row(Generic[Config]):
    """One configuration, with either its prediction or the reason that it has none."""

    config: Config
    prediction: Prediction | None
    error: Error | None

    @property
    def outcome(self) -> str:
        """One of "ok", "illegal", "uncompilable", "unmodelled" and "bad input"."""
        return "ok" if self.error is None else self.error.outcome

    @property
    def time_us(self) -> float | None:
        return None if self.prediction is None else self.prediction.time_us


@dataclass(frozen=True)
class Build:
    """How a worker loads a kernel."""

    code: Code
    name: str | None
    flags: tuple[str, ...] = ()


def make_row(config: Config, answer: Answer) -> Row[Config]:
    return Row(config, None, answer) if isinstance(answer, Error) else Row(config, answer, None)


def ranked(rows: Iterable[Row[Config]]) -> list[Row[Config]]:
    """Fastest first, then those with no prediction. Ties keep their order."""
    return sorted(rows, key=lambda row: (row.time_us is None, row.time_us or 0))


def check_top_k(top_k: int) -> None:
    if not isinstance(top_k, int) or top_k < 1:
        raise UsageError(f"top_k is a count of at least 1, not {top_k!r}")


def worth_measuring(
    rows: Iterable[Row[Config]], top_k: int, hopeless: tuple[type[Error], ...]
) -> list[Row[Config]]:
    """The best `top_k`, and all without a prediction except those known to fail on the GPU."""
    order = ranked(rows)
    best = [row for row in order if row.prediction][:top_k]
    return best + [row for row in order if row.error and not isinstance(row.error, hopeless)]


@contextlib.contextmanager
def executor_or_threads(executor: Executor | None) -> Iterator[Executor]:
    if executor is not None:
        yield executor
        return
    threads = ThreadPoolExecutor(len(os.sched_getaffinity(0)))
    try:
        yield threads
    finally:
        threads.shutdown(cancel_futures=True)


def predict_all(
    arch: Arch,
    variants: Sequence[tuple[Build, Launch]],
    executor: Executor | None = None,
    progress: bool = False,
) -> list[Answer]:
    """An answer for each variant, in order."""
    groups: dict[Build, list[int]] = {}
    for index, (build, _) in enumerate(variants):
        groups.setdefault(build, []).append(index)
    answers: dict[int, Answer] = {}

    with executor_or_threads(executor) as pool, contextlib.ExitStack() as stack:
        bar = stack.enter_context(tqdm(total=len(variants), unit="launch", disable=not progress))

        def run(items: list[tuple[Build, list[int]]]) -> None:
            futures = []
            for build, indices in items:
                launches = [variants[i][1] for i in indices]
                futures.append(pool.submit(predict_launches, arch, build, launches))
                stack.callback(futures[-1].cancel)  # an interrupted sweep leaves no work queued
            for (_, indices), future in zip(items, futures, strict=True):
                answers.update(zip(indices, future.result(), strict=True))
                bar.update(len(indices))

        # Each build's first launch goes ahead, so that nvcc runs once for it, even if in vain.
        run([(build, group[:1]) for build, group in groups.items()])
        later = []
        for build, (first, *rest) in groups.items():
            if isinstance(answers[first], CompileError):
                answers.update(dict.fromkeys(rest, answers[first]))
                bar.update(len(rest))
            else:
                starts = range(0, len(rest), _LAUNCHES_PER_ITEM)
                later += [(build, rest[at : at + _LAUNCHES_PER_ITEM]) for at in starts]
        run(later)
    return [answers[i] for i in range(len(variants))]


def predict_launches(arch: Arch, build: Build, launches: Sequence[Launch]) -> list[Answer]:
    """A work item. It, its arguments and its result all pickle."""
    kernel = attempt(Kernel, build.code, arch, build.name, flags=build.flags)
    if isinstance(kernel, Error):
        return [kernel] * len(launches)
    return [attempt(kernel.predict, launch) for launch in launches]


_Result = TypeVar("_Result")


def attempt(function: Callable[..., _Result], *args: object, **kwargs: object) -> _Result | Error:
    """Return an error that is one variant's own. A missing toolkit is everyone's, and is raised."""
    try:
        return function(*args, **kwargs)
    except MissingToolkitError:
        raise
    except Error as error:
        return error.with_traceback(None)  # its frames would keep the kernel in memory
