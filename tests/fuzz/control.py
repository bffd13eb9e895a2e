"""Control flow of every shape, which ends soon whatever its conditions say.

All variables are declared at the top of their function, so that a `goto` may enter any block. A loop has a counter
that nothing else changes, and a jump backwards spends fuel.
"""

from typing import NamedTuple

MAX_NESTING = 3


class Jump(NamedTuple):
    condition: str


class Spot:
    """Where a label may go."""

    label = None


class Control:
    def __init__(self, function, expressions, statement, leave=None):
        """`statement()` gives one that holds no label. `leave()` gives a return, if this code may return."""
        self.function, self.expressions, self.statement, self.leave = function, expressions, statement, leave
        self.random = expressions.random
        self.jump_weight = self.random.choice((0, 0, 2, 4))

    def region(self, size):
        """The lines of about `size` statements. No jump enters or leaves them."""
        lines = [*self.block(size, 0, ()), Spot()]
        spots = [number for number, line in enumerate(lines) if isinstance(line, Spot)]
        fuel = None
        for number, line in enumerate(lines):
            if not isinstance(line, Jump):
                continue
            target = self.random.choice(spots)
            label = lines[target].label = lines[target].label or self.function.name("label")
            if target > number:
                lines[number] = f"if ({line.condition}) goto {label};"
            else:
                fuel = fuel or self.function.counter("fuel", self.random.randint(1, 3))
                lines[number] = f"if ({line.condition} && {fuel} > 0) {{ --{fuel}; goto {label}; }}"
        return [f"{line.label}:;" if isinstance(line, Spot) else line for line in lines if getattr(line, "label", 1)]

    def block(self, size, depth, exits):
        """`exits` are those of `break` and `continue` that mean something here."""
        lines = []
        while size > 0:
            lines.append(Spot())
            if size > 1 and depth < MAX_NESTING and self.expressions.chance(0.55):
                inner = self.random.randint(1, size - 1)
                (form,) = self.random.choices((self.branch, self.loop, self.switch), (3, 4, 2))
                lines += form(inner, depth + 1, exits)
                size -= inner
            else:
                lines += [self.statement(), *self.transfer(exits)]
            size -= 1
        return lines

    def transfer(self, exits):
        weights = {None: 8, "goto": self.jump_weight, "return": 0.5 * bool(self.leave)} | dict.fromkeys(exits, 2)
        (word,) = self.random.choices(list(weights), list(weights.values()))
        if word is None:
            return []
        condition = self.expressions.condition(0)
        if word == "goto":
            return [Jump(condition)]
        return [f"if ({condition}) {self.leave() if word == 'return' else word + ';'}"]

    def branch(self, size, depth, exits):
        first = self.random.randint(1, size)
        otherwise = ["} else {", *self.block(size - first, depth, exits)] if first < size else []
        return [f"if ({self.expressions.condition()}) {{", *self.block(first, depth, exits), *otherwise, "}"]

    def loop(self, size, depth, _exits):
        counter = self.function.counter("turn", 0)
        bound = self.random.choice((str(self.random.randint(2, 4)), f"1 + {self.expressions.below(4)}"))
        self.expressions.scope.scalars.append(counter_place := self.function.read_only(counter))
        body = self.block(size, depth, ("break", "continue"))
        self.expressions.scope.scalars.remove(counter_place)
        match self.random.randrange(5):
            case 0:
                return [f"{counter} = 0;", "do {", *body, f"}} while (++{counter} < {bound});"]
            case 1:
                condition = self.expressions.condition(0)
                return [f"{counter} = 0;", f"while ({counter}++ < 4 && ({counter} < 2 || {condition})) {{", *body, "}"]
            case _:
                return [f"for ({counter} = 0; {counter} < {bound}; ++{counter}) {{", *body, "}"]

    def switch(self, size, depth, exits):
        limit = self.random.choice((3, 4, 6))
        selector, labels = self.expressions.any_type(), self.random.sample(range(-1, limit), limit)
        lines = [f"switch ({selector}(u32({self.expressions.integer(selector, 1)}) % {limit})) {{"]
        for label in labels:
            if size == 0:
                break
            lines.append("default:" if label < 0 else f"case {label}:")
            if self.expressions.chance(0.2):
                continue
            part = self.random.randint(1, min(size, 2))
            size -= part
            lines += self.block(part, depth, tuple(dict.fromkeys((*exits, "break"))))
            lines += self.random.choice(([], [], ["break;"], ["break;"], ["continue;"] * ("continue" in exits)))
        return [*lines, ";}"]
