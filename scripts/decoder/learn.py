"""Learning one form from one word: guess it from single flips, then test the guess and mend it."""

import random
from dataclasses import dataclass
from itertools import combinations, islice

from fields import PROBED, Texts, general_word, undefined
from form import (
    ALL_ONES_NAMES,
    FLOATS,
    GUARD,
    Bits,
    Condition,
    Form,
    Number,
    Part,
    bits_of,
    deposit,
    extract,
    mask_of,
    ranges,
)
from layout import MAX_RANGES, Layout
from nvdisasm import Asking

GUARD_BITS = bits_of(GUARD)
# The write and read scoreboards and the waits, which not every instruction may have.
SCOREBOARDS = ((110, 111, 112), (113, 114, 115), *((bit,) for bit in range(116, 122)))
SCHEDULING = mask_of(range(105, 110))  # the stall and the yield
CONTROL = mask_of(range(105, 126))
PLAIN_CONTROL = 0x7F2 << 105  # a stall of 2, no yield, no scoreboards
RANDOM_TRIALS = 80
MAX_ROUNDS = 12
Trial = dict[Bits, int]  # the fields that differ from the base word


@dataclass(frozen=True)
class Seed:
    word: int
    pinned: int = 0  # bits to leave as they are
    depth: int = 0  # steps from a word that a compiler made


@dataclass
class Learned:
    form: Form
    witnesses: list[int]  # words of the form on which nvdisasm agreed
    neighbours: list[Seed]  # legal words, close by, that are not of the form


def plain(word: int) -> int:
    """The word with no guard and the usual control code."""
    return word & ~(GUARD | CONTROL) | 0x7000 | PLAIN_CONTROL


def _special_values(field: Number) -> list[int]:
    """Those that may print differently, the likeliest first."""
    ones = (1 << len(field.bits)) - 1
    if field.coding == "INVERTED":
        return [0, ones]
    if field.kind in ALL_ONES_NAMES:
        return [ones, 0, ones - 1] if field.coding == "NEXT" else [ones, 0]
    if field.kind in FLOATS:
        return [0, ones, ones // 2 + 1]
    return [0, ones, 1, ones // 2 + 1, ones & 0xFF]  # the last is the default of a predicate mask


class Learner:
    def __init__(self, layout: Layout) -> None:
        self.layout, self.texts, self.word = layout, layout.texts, layout.word
        self.chance = random.Random(layout.word)
        self.special = {field.bits: _special_values(field) for field in layout.numbers.values()}
        self.controls: list[Bits] = [*SCOREBOARDS]
        self.guard = ""
        self.stuck = 0  # fields that turned out to hold one value only
        self.parts = layout.parts()
        self.legal = layout.legal()
        self.omitted: dict[int, tuple[Condition, ...]] = {}
        self.excluded: dict[Condition, int] = {}  # each with a word that shows why
        self.trials: list[Trial] = []

    def form(self) -> Form:
        variable = mask_of(sum(self.controls, self.layout.variable_bits())) | SCHEDULING
        mask = ((1 << 128) - 1) & ~variable | self.stuck
        parts = tuple(
            Part(pieces, tuple(sorted(self.omitted.get(index, ()))))
            for index, pieces in enumerate(self.parts)
        )
        fixed = Condition(mask, self.word & mask)
        return Form(fixed, self.guard, parts, self.legal, tuple(sorted(self.excluded)))

    def word_of(self, trial: Trial) -> int:
        word = self.word
        for bits, value in trial.items():
            word = deposit(word, bits, value)
        return word

    def fails(self, form: Form, trial: Trial) -> bool:
        word = self.word_of(trial)
        return form.render(word) not in (None, self.texts[word])

    def other_values(self, group: Bits) -> list[int]:
        own = extract(self.word, group)
        return [v for v, cells in enumerate(self.layout.tables[group]) if cells and v != own]

    def planned_trials(self) -> list[Trial]:
        """Each special value alone, with each other one, and with each modifier."""
        singles = [{bits: value} for bits, values in self.special.items() for value in values]
        likeliest = [{bits: values[0]} for bits, values in self.special.items()]
        modifiers = [
            {group: self.chance.choice(values)}
            for group in self.layout.groups
            if (values := self.other_values(group)) and not set(group).isdisjoint(self.layout.live)
        ]
        pairs = [a | b for a, b in combinations(likeliest, 2)]
        pairs += [a | b for a in likeliest for b in modifiers]
        return singles + [{bits: 1} for bits in self.controls] + pairs

    def random_trial(self) -> Trial:
        chance = self.chance
        trial = {b: chance.randrange(6 if len(b) == 3 else 1 << len(b)) for b in self.controls}
        for bits, values in self.special.items():
            trial[bits] = chance.choice([values[0], *[chance.getrandbits(len(bits))] * 2])
        for group in self.layout.groups:
            if (others := self.other_values(group)) and chance.randrange(len(others) + 1):
                trial[group] = chance.choice(others)
        return {bits: value for bits, value in trial.items() if not self.stuck >> bits[0] & 1}

    def top_up(self, form: Form) -> None:
        """Keep enough random trials that the form accepts: the others test nothing."""
        count = sum(len(t) > 2 and form.accepts(self.word_of(t)) for t in self.trials)
        drawn = (self.random_trial() for _ in range(4 * RANDOM_TRIALS))
        accepted = (trial for trial in drawn if form.accepts(self.word_of(trial)))
        self.trials += islice(accepted, max(0, RANDOM_TRIALS - count))

    def _explained_by_omission(self, trial: Trial) -> bool:
        word = self.word_of(trial)
        for index, pieces in enumerate(self.parts):
            own = mask_of(bit for p in pieces if not isinstance(p, str) for bit in p.bits)
            mask = own | mask_of(sum(trial, ()))
            if index and own & mask_of(sum(trial, ())) and _fits(mask):
                before = self.omitted.get(index, ())
                self.omitted[index] = (*before, Condition(mask, word & mask))
                if self.form().render(word) == self.texts[word]:
                    return True
                self.omitted[index] = before
        return False

    def mend(self, trial: Trial) -> Asking[None]:
        """Change the form so that it is right about this trial, all of whose fields matter."""
        fields = [bits for bits in trial if bits in self.special]
        groups = [g for g in self.layout.groups if not set(g).isdisjoint(sum(trial, ()))]
        odd = [bits for bits in fields if len(bits) > 3 and trial[bits] not in self.special[bits]]
        controls = [bits for bits in trial if bits in self.controls]
        if controls and groups:
            groups, fields = groups[:1], []
        else:
            odd += controls
        word, mask = self.word_of(trial), mask_of(sum(trial, ()))
        if odd or not _fits(mask):
            narrowest = min(odd or list(trial), key=len)
            self.stuck |= mask_of(narrowest)
        elif not fields:
            self.layout.join_or_fix(groups)
            yield from self.layout.arrange()
            self.parts, self.legal = self.layout.parts(), self.layout.legal()
        elif not self._explained_by_omission(trial):
            self.excluded[Condition(mask, word & mask)] = word
            for group in groups:
                self.trials += [trial | {group: value} for value in self.other_values(group)]

    def shrink(self, form: Form, failures: list[Trial]) -> Asking[list[Trial]]:
        """Return the failures that need all their fields; queue smaller trials for the others."""
        smaller = [
            {bits: {b: v for b, v in trial.items() if b != bits} for bits in trial}
            for trial in failures
        ]
        yield [self.word_of(trial) for options in smaller for trial in options.values()]
        minimal = []
        for trial, options in zip(failures, smaller):
            needless = [bits for bits, option in options.items() if self.fails(form, option)]
            if needless:
                self.trials.append({b: v for b, v in trial.items() if b not in needless})
                self.trials.append({b: v for b, v in trial.items() if b not in needless[::2]})
                self.trials.append(options[needless[0]])
            else:
                minimal.append(trial)
        return minimal

    def settle(self) -> Asking[bool]:
        """Test and mend until a round of new trials finds nothing wrong."""
        guarded = deposit(self.word, GUARD_BITS, 1)
        self.trials = self.planned_trials()
        yield [guarded, *map(self.word_of, self.trials)]
        if (text := self.texts[guarded] or "").startswith("@"):
            self.guard = text[1 : text.index("1")]
            self.controls.append(GUARD_BITS)
        for done in range(MAX_ROUNDS):
            form = self.form()
            if done:
                self.top_up(form)
            yield list(map(self.word_of, self.trials))
            failures = sorted((t for t in self.trials if self.fails(form, t)), key=len)
            if done and not failures:
                return True
            small = [trial for trial in failures if len(trial) <= 2]
            for trial in small or (yield from self.shrink(form, failures[:6])):
                if self.fails(form, trial):
                    yield from self.mend(trial)
                    form = self.form()
            if failures and not small:
                self.trials += [self.random_trial() for _ in range(RANDOM_TRIALS // 2)]
        return False

    def result(self, seed: Seed) -> Learned:
        form = self.form()
        near = [self.word ^ 1 << bit for bit in self.layout.free]
        near += [word for group in self.layout.groups for word in self.layout.variants(group)]
        tried = dict.fromkeys([self.word, *map(self.word_of, self.trials), *near])
        neighbours = [
            Seed(word, seed.pinned | condition.mask, seed.depth)
            for condition, word in self.excluded.items()
        ]
        neighbours += [
            Seed(word, seed.pinned, seed.depth + 1)
            for word in near
            if self.texts[word] != self.texts[self.word]
        ]
        return Learned(
            form,
            [word for word in tried if form.accepts(word)],
            [
                s
                for s in neighbours
                if not undefined(self.texts[s.word]) and not form.accepts(s.word)
            ],
        )


def _fits(mask: int) -> bool:
    return mask.bit_count() <= 64 and len(ranges(bits_of(mask))) <= MAX_RANGES


def learn(texts: Texts, seed: Seed, explained: int) -> Asking[Learned | None]:
    """`explained` has the bits that compilers set in words with this opcode. Any other bit that
    nvdisasm ignores must be clear."""
    free = tuple(bit for bit in PROBED if not seed.pinned >> bit & 1)
    word = yield from general_word(texts, seed.word, free, explained)
    if word is None:
        return None
    layout = Layout(texts, word, free, explained)
    yield from layout.find_groups()
    yield from layout.arrange()
    learner = Learner(layout)
    return learner.result(seed) if (yield from learner.settle()) else None
