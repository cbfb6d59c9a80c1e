"""GPU profiles."""

import ctypes
import functools
import math
import os
import warnings
from collections.abc import Mapping
from typing import Any, TypeAlias

from ._library import Handle, call, each, from_c, lib, to_c


def archs() -> list[str]:
    """The names of the built-in profiles: chips and boards."""
    return [from_c(name) for name in each(lib.warpsim_arch_builtin)]


class Arch:
    """A GPU: a chip, a board or a profile's path, with any fields overridden. It never changes.

    It pickles as the whole profile, so a worker needs no file.
    """

    def __init__(
        self, name: str | os.PathLike[str], overrides: Mapping[str, float | str] | None = None
    ) -> None:
        self._handle = Handle("arch", lib.warpsim_arch_open, to_c(name))
        for path, value in (overrides or {}).items():
            call(lib.warpsim_arch_set, self._handle, to_c(path), to_c(str(value)), None)

    @staticmethod
    def for_device(device_name: str, sm: int) -> "Arch":
        """The board that the driver calls `device_name`, or with a warning the chip nearest to
        compute capability `sm` (86 for 8.6)."""
        exact = ctypes.c_int()
        constructor, after = lib.warpsim_arch_for_device, (ctypes.byref(exact),)
        arch = _adopt(Handle("arch", constructor, to_c(device_name), sm, after=after))
        if not exact.value:
            warnings.warn(
                f"warpsim has no profile of {device_name} and uses {arch.name}; "
                "`warpsim calibrate` makes one",
                stacklevel=2,
            )
        return arch

    @property
    def name(self) -> str:
        return str(self["name"])

    @property
    def sm(self) -> int:
        """The compute capability: 86 for 8.6."""
        return int(self["sm"])

    def __getitem__(self, path: str) -> float | str:
        """A field by its dotted path, such as "l2.bytes"."""
        number: float = lib.warpsim_arch_number(self._handle, to_c(path))
        if not math.isnan(number):
            return number
        text = lib.warpsim_arch_text(self._handle, to_c(path))
        if text is None:
            raise KeyError(path)
        return from_c(text)

    def to_json(self) -> str:
        text = ctypes.c_char_p()
        call(lib.warpsim_arch_to_json, self._handle, ctypes.byref(text))
        try:
            return from_c(text.value or b"")
        finally:
            lib.warpsim_string_free(text)

    def __reduce__(self) -> tuple[Any, ...]:
        return _from_json, (self.to_json(),)

    def __repr__(self) -> str:
        return f"<warpsim.Arch {self.name}>"


ArchLike: TypeAlias = Arch | str | os.PathLike[str]


def as_arch(arch: ArchLike) -> Arch:
    return arch if isinstance(arch, Arch) else Arch(arch)


def _adopt(handle: Handle) -> Arch:
    arch = Arch.__new__(Arch)
    arch._handle = handle
    return arch


@functools.lru_cache(maxsize=8)  # each work item of a sweep brings the same profile
def _from_json(json: str) -> Arch:
    text = json.encode()
    return _adopt(Handle("arch", lib.warpsim_arch_parse, text, len(text)))
