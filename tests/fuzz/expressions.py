"""Expressions with no side effects, whose value is defined for every input."""

import re

from scope import I8, I16, I32, I64, U16, U32, U64, Integer

COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
# A float variable is a multiple of 2**-FLOAT_FRACTION whose magnitude is at most 2**FLOAT_BITS.
FLOAT_BITS, FLOAT_FRACTION = 10, 2


def literal(random, kind):
    top = 1 << (kind.bits - 1)
    near_power = (1 << random.randrange(kind.bits)) - random.randrange(2)
    value = random.choice([random.randrange(9), random.getrandbits(kind.bits), near_power, top, top - 1, -1, -7])
    return f"{kind}({value % (2 * top):#x}u)"


class Expressions:
    def __init__(self, random, scope, types, has_floats=False):
        self.random, self.scope, self.types, self.has_floats = random, scope, types, has_floats

    def within(self, scope):
        return Expressions(self.random, scope, self.types, self.has_floats)

    def chance(self, probability):
        return self.random.random() < probability

    def any_type(self):
        return self.random.choice(self.types)

    def below(self, limit):
        if limit == 1 or self.chance(0.3):
            return str(self.random.randrange(limit))
        value = self.integer(U32, 1) if self.chance(0.1) else f"u32({self.random.choice(self.scope.scalars).spelling})"
        return f"{value} % {limit}"

    def spell(self, spelling):
        return re.sub(r"#(\d+)", lambda index: self.below(int(index[1])), spelling)

    def leaf(self, kind):
        places = self.scope.places if self.scope.places and self.chance(0.3) else self.scope.scalars
        return f"{kind}({self.spell(self.random.choice(places).spelling)})"

    def operand(self, kind, depth):
        """A second operand, which may be a constant."""
        return literal(self.random, kind) if self.chance(0.3) else self.integer(kind, depth)

    def integer(self, kind, depth=2):
        """An expression of exactly the type `kind`."""
        if depth <= 0:
            return self.leaf(kind)
        forms = {
            self.arithmetic: 8,
            self.shift: 3,
            self.division: 1.5,
            self.signed_arithmetic: 1,
            self.conversion: 2,
            self.choice: 2,
            self.built_in: 2,
            self.from_float: 3 * self.has_floats,
        }
        (form,) = self.random.choices(list(forms), list(forms.values()))
        return f"{kind}({form(kind, depth - self.random.choice((1, 1, 2)))})"

    def arithmetic(self, kind, depth):
        first, second = self.integer(kind, depth), self.operand(kind, depth)
        operator = self.random.choice("++--**&|^^")
        if kind != kind.wrapping:
            first = f"{kind.wrapping}({first})"
        return f"{self.random.choice(['', '', '', '-', '~'])}{first} {operator} {second}"

    def signed_arithmetic(self, kind, depth):
        """The optimiser may assume that it does not overflow, and narrow operands see to that."""
        wide, narrow = (I64, I32) if kind.bits == 64 else (I32, self.random.choice((I8, I16)))
        return f"{wide}({self.integer(narrow, depth)}) {self.random.choice('+-*')} {self.operand(narrow, depth)}"

    def shift(self, kind, depth):
        return f"{self.integer(kind, depth)} {self.random.choice(('<<', '>>'))} ({self.below(kind.wrapping.bits)})"

    def division(self, kind, depth):
        operator = self.random.choice("/%")
        if self.chance(0.5):
            divisor = self.random.choice((2, 3, 7, 10, 16, 100, -2, -5, 2 ** (kind.bits - 1) - 1))
            return f"{self.integer(kind, depth)} {operator} {kind}({divisor})"
        first, second = self.leaf(kind), self.leaf(kind)
        return f"divides({first}, {second}) ? {first} {operator} {second} : {first}"

    def conversion(self, _kind, depth):
        return self.condition(depth) if self.chance(0.3) else self.integer(self.any_type(), depth + 1)

    def choice(self, kind, depth):
        first, second = self.integer(kind, depth), self.operand(kind, depth)
        if self.chance(0.6):
            return f"{self.condition(depth)} ? {first} : {second}"
        # Clang promotes the operands of these, and LLVM narrows them again.
        names = ("min", "max") + (("add_sat", "sub_sat") if kind.bits >= 32 else ())
        return f"__builtin_elementwise_{self.random.choice(names)}({first}, {second})"

    def built_in(self, kind, depth):
        value, bits = self.integer(kind.unsigned, depth), kind.bits
        wide = Integer(64 if bits < 64 or kind.signed else 32, kind.signed)
        forms = [
            lambda: f"__builtin_popcountg({value})",
            lambda: f"__builtin_{self.random.choice(('clzg', 'ctzg'))}({value}, {bits})",
            lambda: f"__builtin_rotate{self.random.choice(('left', 'right'))}{bits}({value}, {self.below(bits)})",
            lambda: f"__builtin_bswap{max(bits, 16)}({value})",
            lambda: f"__builtin_bitreverse{bits}({value})",
            lambda: f"__builtin_llabs(i32({value}))",
            lambda: f"u64({wide}({kind}({value}))) * u64({self.operand(kind, 0)}) >> 32",
            lambda: f"dot4_u8(u32({value}), {self.operand(U32, 0)}, {self.leaf(U16)})",
            lambda: f"dot4_i8(u32({value}), {self.operand(U32, 0)}, {self.leaf(I16)})",
        ]
        return self.random.choice(forms)()

    def condition(self, depth=1):
        kind, roll = self.any_type(), self.random.random()
        if depth > 0 and roll < 0.15:
            return f"({self.condition(0)} {self.random.choice(('&&', '||', '!='))} !{self.condition(0)})"
        if roll < 0.45:
            return f"(({self.integer(kind, depth)} & {1 << self.random.randrange(7)}) != 0)"
        if roll < 0.55 and self.has_floats:
            return f"({self.real(8, 2, depth)} {self.random.choice(COMPARISONS)} {self.real(8, 2, 0)})"
        return f"({self.integer(kind, depth)} {self.random.choice(COMPARISONS)} {self.operand(kind, 0)})"

    def from_float(self, kind, depth):
        roll = self.random.random()
        if roll < 0.15:
            # Large, but with few significant bits.
            source = self.random.choice((U64, I64) if kind.bits == 64 else (U32, I32))
            narrow = Integer(16, source.signed)
            return f"{source}(float({source}({self.integer(narrow, depth)}) << ({self.below(source.bits - 15)})))"
        if roll < 0.3:
            # WGSL may drop the sign of a zero.
            return f"{self.random.choice(('half', 'bfloat16'))}({self.real(14, 4, depth + 1)}).bits() & 0x7fff"
        return f"{I64 if kind.bits == 64 else I32}({self.real(18, 4, depth + 1)} * {self.random.choice((1, 16))})"

    def real(self, bits, fraction, depth):
        """A multiple of 2**-fraction whose magnitude is at most 2**bits, so that no operation rounds."""
        if depth <= 0 or bits < 4:
            if self.scope.floats and bits >= FLOAT_BITS and fraction >= FLOAT_FRACTION and self.chance(0.6):
                return self.random.choice(self.scope.floats)
            scale = self.random.randint(0, fraction)
            return f"(float({self.leaf(I32)} % {1 << (bits + scale)}) / {1 << scale})"

        def part(bits=bits, fraction=fraction):
            return self.real(bits, fraction, depth - 1)

        rounding = self.random.choice(("floor", "ceil", "trunc", "rint", "round"))
        factor = (bits // 2 - 1, fraction // 2)
        forms = [
            lambda: f"({part(bits - 1)} {self.random.choice('+-')} {part(bits - 1)})",
            lambda: f"({part(*factor)} * {part(*factor)} - {self.real(bits - 1, fraction, 0)})",
            lambda: f"__builtin_fmaf({part(*factor)}, {part(*factor)}, {self.real(bits - 1, fraction, 0)})",
            lambda: f"__builtin_{rounding}f({part(fraction=2)})",
            lambda: f"__builtin_{self.random.choice(('fmin', 'fmax'))}f({part()}, {part()})",
            lambda: f"(-__builtin_fabsf({part()}))",
            lambda: f"({self.condition(0)} ? {part()} : {self.random.randint(-8, 8)}.f)",
            lambda: f"float(half({part(min(bits, 7))}))",
        ]
        return self.random.choice(forms)()
