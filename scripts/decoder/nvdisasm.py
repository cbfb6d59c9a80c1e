"""What nvdisasm makes of raw instruction words. A call takes half a second however few they are."""

import pickle
import re
import subprocess
import tempfile
from collections.abc import Generator, Iterable, Sequence
from typing import Any, TypeVar

from samples import CACHE, architectures

T = TypeVar("T")
# A computation that yields the words that it needs to see, and goes on when Oracle.texts has them.
Asking = Generator[list[int], None, T]

LINE = re.compile(r"^\s*/\*([0-9a-f]+)\*/\s+(.*?)\s*;", re.MULTILINE)
ILLEGAL = re.compile(r"at address 0x([0-9a-f]+)")
RELATIVE = re.compile(
    r"((?:@\S+ )?(?:BRA|BSSY|CALL\.REL|RET\.REL|U?LEPC|WARPSYNC\.COLLECTIVE)\b.* )(-?0x\w+)$"
)
IMAD_ALIAS = re.compile(r"\bIMAD\.(?:MOV|SHL|IADD)")
FIRST_SPACE = re.compile(r"^((?:@\S+ )?[^@ ]+) ")
NOP = 0x000FC000000000000000000000007918
BATCH = 200_000


def disassemble(sm: int, words: Sequence[int]) -> list[str | None]:
    """The text of word i at offset 16 i, or None where it is illegal."""
    words = list(words)
    illegal: set[int] = set()
    while True:
        with tempfile.NamedTemporaryFile() as file:
            file.write(b"".join(word.to_bytes(16, "little") for word in words))
            file.flush()
            target = architectures(sm)[-1].replace("sm_", "SM")
            command = ["nvdisasm", "-b", target, "-raw", "-ndf", file.name]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode == 0:
            break
        # It prints nothing if one word is illegal, but names them all.
        named = {int(address, 16) // 16 for address in ILLEGAL.findall(done.stderr)}
        if named <= illegal:
            raise RuntimeError(f"nvdisasm failed: {done.stderr[-500:]}")
        illegal |= named
        for index in named:
            words[index] = NOP
    texts: list[str | None] = [None] * len(words)
    for address, text in LINE.findall(done.stdout):
        if (index := int(address, 16) // 16) not in illegal:
            texts[index] = " ".join(text.split())
    return texts


def _regular(text: str, offset: int) -> str:
    """As at offset 0, with ", " before every operand, and without IMAD's other names."""
    if relative := RELATIVE.match(text):
        text = relative[1] + hex(int(relative[2], 16) - offset)
    text = IMAD_ALIAS.sub("IMAD", text).replace(" ,", ",")
    return FIRST_SPACE.sub(r"\1, ", text)


class Oracle:
    """nvdisasm's answers for one target, kept on disk."""

    def __init__(self, sm: int) -> None:
        self.sm = sm
        self.texts: dict[int, str | None] = {}
        self.path = CACHE / f"answers-{sm}.pickle"
        CACHE.mkdir(parents=True, exist_ok=True)
        self.path.touch()
        with self.path.open("rb") as file:
            while file.peek(1):
                self.texts.update(pickle.load(file))

    def ask(self, words: Iterable[int]) -> None:
        new = [word for word in dict.fromkeys(words) if word not in self.texts]
        for start in range(0, len(new), BATCH):
            batch = new[start : start + BATCH]
            answers = {
                word: text and _regular(text, 16 * index)
                for index, (word, text) in enumerate(zip(batch, disassemble(self.sm, batch)))
            }
            self.texts.update(answers)
            with self.path.open("ab") as file:
                pickle.dump(answers, file)

    def together(self, tasks: Sequence[Asking[T]]) -> Asking[list[T]]:
        """Run tasks side by side, so that one call answers them all."""
        results: list[Any] = [None] * len(tasks)
        running = dict(enumerate(tasks))
        while running:
            wanted: list[int] = []
            for index, task in list(running.items()):
                try:
                    while not (new := [word for word in next(task) if word not in self.texts]):
                        pass
                    wanted += new
                except StopIteration as stop:
                    results[index] = stop.value
                    del running[index]
            yield wanted
        return results

    def run(self, tasks: Sequence[Asking[T]]) -> list[T]:
        everything = self.together(tasks)
        try:
            while True:
                self.ask(next(everything))
        except StopIteration as stop:
            return list(stop.value)
