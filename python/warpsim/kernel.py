"""Loading a kernel, and predicting its launches."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from ._library import Handle, call, from_c, lib, to_c
from ._names import find_instance
from .arch import Arch, ArchLike, as_arch
from .errors import UsageError
from .launch import Launch, make_handle
from .prediction import Occupancy, Prediction, read_occupancy, read_prediction


@dataclass(frozen=True)
class Source:
    """Text in memory. `name` appears in messages; its suffix tells source from PTX, a listing or
    a description, and headers are looked for beside it."""

    text: str
    name: str = "kernel.cu"


Code: TypeAlias = str | os.PathLike[str] | bytes | Source


class Kernel:
    """One kernel, compiled if need be and decoded for one GPU. Threads may share it.

    `code` is a path, the bytes of a cubin or of any other file, or a Source. `name` may be left
    out where there is one kernel. `defines` and `flags`, one word each, go to nvcc.
    """

    def __init__(
        self,
        code: Code,
        arch: ArchLike,
        name: str | None = None,
        *,
        defines: Mapping[str, object] | None = None,
        flags: Sequence[str] = (),
    ) -> None:
        self.arch: Arch = as_arch(arch)
        module = _open(code, self.arch, _compiler(compiler_flags(defines or {}, flags)))
        wanted = None if name is None else find_instance(module, name) or to_c(name)
        self._handle = Handle("kernel", lib.warpsim_kernel_load, module, wanted)

        info = lib.warpsim_kernel_describe(self._handle).contents
        self.name: str = from_c(info.name)
        self.registers: int = info.registers
        self.static_shared_bytes: int = info.static_shared_bytes
        self.local_bytes: int = info.local_bytes
        self.param_bytes: tuple[int, ...] = tuple(
            info.params[i].bytes for i in range(info.param_count)
        )

    def predict(self, launch: Launch) -> Prediction:
        """Other Python threads run meanwhile."""
        return read_prediction(self._result(lib.warpsim_predict, launch))

    def occupancy(self, launch: Launch) -> Occupancy:
        """What fits on an SM, with nothing simulated: the arguments may be left out."""
        return read_occupancy(self._result(lib.warpsim_occupancy, launch))

    def _result(self, function: Any, launch: Launch) -> Handle:
        return Handle("result", function, self.arch._handle, self._handle, make_handle(launch))

    def __repr__(self) -> str:
        return f"<warpsim.Kernel {self.name} on {self.arch.name}>"


def compiler_flags(defines: Mapping[str, object], flags: Sequence[str]) -> tuple[str, ...]:
    if isinstance(flags, str):
        raise UsageError(f"flags is a list of words, such as {flags.split()!r}")
    return (*flags, *(_define(macro, value) for macro, value in defines.items()))


def _define(macro: str, value: object) -> str:
    if value is None:
        return f"-D{macro}"
    # To the preprocessor, Python's True is an unknown name, and so 0.
    return f"-D{macro}={int(value) if isinstance(value, bool) else value}"


def _compiler(flags: Sequence[str]) -> Handle:
    compiler = Handle("compiler", lib.warpsim_compiler_new)
    for flag in flags:
        call(lib.warpsim_compiler_add_flag, compiler, to_c(flag))
    return compiler


def _open(code: Code, arch: Arch, compiler: Handle) -> Handle:
    if isinstance(code, (Source, bytes, bytearray, memoryview)):
        data = code.text.encode() if isinstance(code, Source) else bytes(code)
        name = to_c(code.name) if isinstance(code, Source) else None
        parse = lib.warpsim_module_parse
        return Handle("module", parse, data, len(data), name, arch._handle, compiler)
    if isinstance(code, str) and ("\n" in code or "__global__" in code):
        raise UsageError("a string is taken for a path; pass text as warpsim.Source(text)")
    return Handle("module", lib.warpsim_module_open, to_c(code), arch._handle, compiler)
