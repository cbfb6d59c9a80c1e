"""Template instances by name. The library knows a kernel's plain and mangled names only."""

import ctypes
import re

from ._library import Handle, each, from_c, lib
from .errors import InputError


def find_instance(module: Handle, name: str) -> bytes | None:
    """The mangled name of an instance such as "gemm<float, 16>"; None for any other name."""
    if "<" not in name:
        return None
    mangled = [info.contents.name for info in each(lib.warpsim_module_kernel, module)]
    base = name.partition("<")[0].rpartition("::")[2].strip().encode()
    instances = {symbol: _demangle(symbol) for symbol in mangled if base in symbol}
    pattern = re.compile(rf"(^|::){re.escape(_canonical(name))}\(")
    found = [symbol for symbol, text in instances.items() if pattern.search(_canonical(text))]
    if len(found) != 1:
        listed = "".join(f"\n  {text}" for text in instances.values()) or " none of that template"
        raise InputError(f"{name} names {len(found)} kernels; there are:{listed}")
    return bytes(found[0])


def _canonical(name: str) -> str:
    """Without the result type, spaces and the suffixes of numbers."""
    return re.sub(r"\s", "", re.sub(r"\b(\d+)[uUlL]+\b", r"\1", name.removeprefix("void ")))


def _demangle(symbol: bytes) -> str:
    demangle = ctypes.CDLL("libstdc++.so.6")["__cxa_demangle"]
    demangle.restype = ctypes.c_void_p
    text = ctypes.c_void_p(demangle(symbol, None, None, None))
    try:
        return from_c(ctypes.string_at(text) if text else symbol)
    finally:
        ctypes.CDLL(None).free(text)
