"""Finding a form's registers and immediates, by flipping one bit of a word at a time."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from form import CODINGS, Bits, Number, deposit, mask_of, ranges
from nvdisasm import RELATIVE, Asking

# All but the opcode, the guard and the control code; the last four are the reuse flags.
PROBED = (*range(16, 105), *range(122, 126))
SEPARATOR = ", "
ATOM = re.compile(
    r"(, |(?<![\w.])U?(?:R(?:\d+|Z)|P[0-6T])\b|-?\b0x[0-9a-f]+|(?:(?<= B)|(?<= SB))\d+\b"
    r"|(?<=, )[-+]?(?:\d[\d.]*(?:e[-+]\d+)?|INF|[QS]NAN)(?=,|$))"
)
UNDEFINED = re.compile(r"INVALID|\?\?\?")
MOST_ONES = {"R": 6, "UR": 4, "P": 1, "UP": 1}  # in a number two flips from all ones
Texts = Mapping[int, str | None]


class Syntax(NamedTuple):
    """A text cut at its atoms (numbers and separators), leaving one cell more than atoms."""

    shape: tuple[str, ...]  # the opcode, then each atom's kind
    atoms: list[str]
    cells: list[str]


@lru_cache(maxsize=1 << 16)
def _kind(atom: str) -> str:
    if atom == SEPARATOR:
        return atom
    if "0x" in atom:
        return "HEX"
    return atom.rstrip("0123456789ZT") if atom[0] in "URP" else "DECIMAL"


@lru_cache(maxsize=1 << 16)
def syntax(text: str | None) -> Syntax:
    cut = ATOM.split(text or "")
    return Syntax((cut[0].partition(".")[0], *map(_kind, cut[1::2])), cut[1::2], cut[::2])


def undefined(text: str | None) -> bool:
    return text is None or UNDEFINED.search(text) is not None


def _value(atom: str) -> int | None:
    digits = atom.lstrip("URP")
    return int(digits, 0) if digits.isdigit() or "0x" in digits else None


def _ones(register: str) -> int:
    value = _value(register)
    return (8 if "R" in register else 3) if value is None else value.bit_count()


def atom_bits(texts: Texts, word: int, free: Bits) -> dict[int, list[int]]:
    """For each atom, the bits that change it and nothing but atoms."""
    base = syntax(texts[word])
    found: dict[int, list[int]] = {}
    for bit in free:
        flipped = syntax(texts[word ^ 1 << bit])
        if flipped.shape == base.shape and flipped.cells == base.cells:
            for index, atom in enumerate(flipped.atoms):
                if atom != base.atoms[index]:
                    found.setdefault(index, []).append(bit)
    return found


def _with_more_operands(texts: Texts, word: int, free: Bits) -> int:
    """Bring out what is not printed at its default: three adjacent bits that add the same atom."""
    base = syntax(texts[word])
    longer: dict[tuple[str, ...], list[int]] = {}
    for bit in free:
        flipped = syntax(texts[word ^ 1 << bit])
        if len(flipped.shape) > len(base.shape) and flipped.cells[0] == base.cells[0]:
            longer.setdefault(flipped.shape, []).append(bit)
    for bits in longer.values():
        for first, count in ranges(tuple(bits)):
            if count >= 3:
                word ^= 3 << first
    return word


def _with_plain_values(texts: Texts, word: int, free: Bits) -> int:
    """Move each field two flips away from zero, RZ, PT and NaN, which print differently."""
    base, start = syntax(texts[word]), word
    for index, bits in atom_bits(texts, word, free).items():
        kind = base.shape[index + 1]
        if kind in MOST_ONES:
            ones = _ones(base.atoms[index])
            lowering = [b for b in bits if _ones(syntax(texts[start ^ 1 << b]).atoms[index]) < ones]
            word ^= mask_of(lowering[: max(0, ones - MOST_ONES[kind])])
        elif kind == "HEX" and len(bits) >= 3:
            word = deposit(word, tuple(bits[:3]), 3)
        elif kind == "DECIMAL" and len(bits) >= 6:
            word = deposit(word, tuple(bits[-4:-1]), 3)
    return word


def general_word(texts: Texts, word: int, free: Bits, explained: int) -> Asking[int | None]:
    """A word like this one that shows every field. Its flips are then among the texts."""
    best = None
    for _ in range(6):
        yield [word, *(word ^ 1 << bit for bit in free)]
        text = texts[word]
        if text is None:
            break
        if undefined(text):
            flips = [word ^ 1 << bit for bit in free]
            word = min(flips, key=lambda w: len(UNDEFINED.findall(texts[w] or "???" * 9)))
            continue
        best = word
        silent = mask_of(bit for bit in free if texts[word ^ 1 << bit] == text)
        word ^= best ^ _with_more_operands(texts, best, free)
        word ^= best ^ _with_plain_values(texts, best, free)
        word &= explained | ~silent
        if word == best:
            break
    return best


def _integers(texts: Texts, word: int, index: int, bits: list[int]) -> list[Number]:
    base = syntax(texts[word])
    kind, value = base.shape[index + 1], _value(base.atoms[index])
    weights: dict[int, int] = {}
    for bit in bits:
        other = _value(syntax(texts[word ^ 1 << bit]).atoms[index])
        if value is not None and other is not None and abs(other - value).bit_count() == 1:
            weights.setdefault(abs(other - value).bit_length() - 1, bit)
    if not weights or len(weights) != max(weights) - min(weights) + 1:
        return []
    if kind == "HEX" and base.cells[index].endswith("+"):
        kind = "OFFSET"
    elif index == len(base.atoms) - 1 and RELATIVE.match(texts[word] or ""):
        kind = "TARGET"
    ordered = tuple(weights[weight] for weight in sorted(weights))
    return [Number(kind, ordered, min(weights), coding) for coding in CODINGS]


def number(texts: Texts, word: int, index: int, bits: list[int]) -> Number | None:
    """The field that explains what every flip of its bits does to atom `index`, if one does."""
    candidates = _integers(texts, word, index, bits)
    for kind, width, shift in (
        ("F16", 16, 0),
        ("BF16", 16, 16),
        ("F32", 32, 0),
        ("F64", 32, 32),
        ("F64", 64, 0),
    ):
        if len(bits) == width:
            candidates.append(Number(kind, tuple(bits), shift))
    for candidate in candidates:
        lead = "+" if candidate.kind == "OFFSET" else ""
        flips = [word, *(word ^ 1 << bit for bit in candidate.bits)]
        if all(candidate.render(w) == lead + syntax(texts[w]).atoms[index] for w in flips):
            return candidate
    return None
