"""Reading a capture, and predicting its launches in order."""

import math
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

from ._library import Handle, call, each, ffi, from_c, lib, make, make_text, to_c
from .arch import Arch, ArchLike, as_arch
from .errors import UsageError
from .launch import Effort, read_effort
from .prediction import Prediction, read_prediction

Folder: TypeAlias = str | os.PathLike[str]


@dataclass(frozen=True)
class CapturedLaunch:
    kernel: str
    grid: tuple[int, ...]
    block: tuple[int, ...]
    shared: int
    stream: int
    process: int
    measured_us: float | None


@dataclass(frozen=True)
class Entry:
    """Launches that do the same work, and find L2 in the same state. Times are those of one."""

    launch: int
    """The first one's index in Capture.launches."""
    count: int
    kernel: str
    grid: tuple[int, ...]
    block: tuple[int, ...]
    time_us: float | None
    range_us: tuple[float, float] | None
    measured_us: float | None
    prediction: Prediction | None
    notes: tuple[str, ...]
    """What the capture adds to the prediction's assumptions."""
    error: str
    """Why there is no prediction, or empty."""


@dataclass(frozen=True)
class Copy:
    kind: str
    bytes: int
    time_us: float
    measured_us: float | None


@dataclass(frozen=True)
class SequencePrediction:
    time_us: float
    """The sum of the launches, without the unanswered ones and the copies."""
    range_us: tuple[float, float]
    measured_us: float | None
    launches: tuple[Entry, ...]
    unanswered: tuple[Entry, ...]
    copies: tuple[Copy, ...]
    assumptions: tuple[str, ...]
    predicted_as: tuple[int, ...] = ()
    """For each of Capture.launches, the `launch` of the entry that stands for it."""


class Capture:
    """A folder that `warpsim capture`, `warpsim run` or capture() wrote. Threads may share it."""

    def __init__(self, folder: Folder) -> None:
        self._handle = make("capture", lib.warpsim_capture_open, to_c(folder))
        info = lib.warpsim_capture_describe(self._handle)
        self.command: str = from_c(info.command)
        self.gpu: str = from_c(info.gpu)
        self.interrupted: bool = bool(info.interrupted)
        self.launches: tuple[CapturedLaunch, ...] = tuple(
            map(_read_launch, each(lib.warpsim_capture_launch, self._handle))
        )

    def predict(
        self,
        arch: ArchLike,
        *,
        threads: int = 0,
        effort: Effort = "default",
        exact: bool = False,
        explain: bool = False,
        sustained: bool = False,
        budget: int = 0,
        progress: Callable[[int, int], object] | None = None,
    ) -> SequencePrediction:
        """Every launch in order, on all cores unless `threads` says otherwise. `progress` is
        called with the steps done and their total, and may raise to stop the work."""
        gpu = as_arch(arch)
        raised: list[BaseException] = []
        callback = ffi.callback(
            "int(void *, size_t, size_t)",
            lambda _, done, total: (progress and progress(done, total), 0)[1],
            error=1,
            onerror=lambda _kind, error, _trace: raised.append(error),
        )
        options = ffi.new("warpsim_sequence_options *", [ffi.sizeof("warpsim_sequence_options")])
        options.threads, options.budget, options.progress = threads, budget, callback
        options.quick, options.exact = read_effort(effort, exact)
        options.explain, options.sustained = explain, sustained
        try:
            sequence = make(
                "sequence", lib.warpsim_capture_predict, self._handle, gpu._handle, options
            )
        except UsageError:
            if raised:
                raise raised[0] from None
            raise
        return self._read_sequence(sequence, gpu)

    def predict_launch(self, index: int, arch: ArchLike, *, explain: bool = False) -> Prediction:
        """One launch on its own, as Kernel.predict() would time it."""
        gpu, out = as_arch(arch), ffi.new("warpsim_loaded_launch **")
        call(lib.warpsim_capture_load, self._handle, range(len(self))[index], gpu._handle, out)
        with ffi.gc(out[0], lib.warpsim_loaded_free) as loaded:
            kernel, launch = lib.warpsim_loaded_kernel(loaded), lib.warpsim_loaded_settings(loaded)
            call(lib.warpsim_launch_set, launch, lib.WARPSIM_OPT_EXPLAIN, explain)
            return read_prediction(make("result", lib.warpsim_predict, gpu._handle, kernel, launch))

    def _read_sequence(self, sequence: Handle, arch: Arch) -> SequencePrediction:
        totals = lib.warpsim_sequence_totals(sequence)
        entries = [self._read_entry(e) for e in each(lib.warpsim_sequence_entry_at, sequence)]
        return SequencePrediction(
            time_us=totals.time_us,
            range_us=(totals.low_us, totals.high_us),
            measured_us=_known(totals.measured_us),
            launches=tuple(entry for entry in entries if entry.prediction),
            unanswered=tuple(entry for entry in entries if not entry.prediction),
            copies=tuple(_read_copy(c, arch) for c in each(lib.warpsim_capture_copy, self._handle)),
            assumptions=tuple(map(from_c, each(lib.warpsim_sequence_assumption, sequence))),
            predicted_as=tuple(e.first for e in each(lib.warpsim_sequence_entry_of, sequence)),
        )

    def _read_entry(self, entry: Any) -> Entry:
        launch = self.launches[entry.first]
        return Entry(
            launch=entry.first,
            count=entry.count,
            kernel=launch.kernel,
            grid=launch.grid,
            block=launch.block,
            time_us=_known(entry.time_us),
            range_us=(entry.low_us, entry.high_us) if entry.result else None,
            measured_us=_known(entry.measured_us),
            prediction=read_prediction(entry.result) if entry.result else None,
            notes=tuple(map(from_c, each(entry.notes.__getitem__))),
            error=from_c(entry.message),
        )

    def __len__(self) -> int:
        return len(self.launches)

    def __repr__(self) -> str:
        return f"<warpsim.Capture of {len(self)} launches>"


def _known(number: float) -> float | None:
    return None if math.isnan(number) else number


def _read_launch(saved: Any) -> CapturedLaunch:
    return CapturedLaunch(
        kernel=make_text(lib.warpsim_demangle, saved.kernel, lib.WARPSIM_NAME_QUALIFIED),
        grid=tuple(saved.grid),
        block=tuple(saved.block),
        shared=saved.shared_bytes,
        stream=saved.stream,
        process=saved.process,
        measured_us=_known(saved.measured_us),
    )


def _read_copy(saved: Any, arch: Arch) -> Copy:
    return Copy(
        kind=from_c(lib.warpsim_copy_kind_name(saved.kind)),
        bytes=saved.bytes,
        time_us=lib.warpsim_copy_time_us(arch._handle, saved),
        measured_us=_known(saved.measured_us),
    )
