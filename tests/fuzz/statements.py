"""Simple statements. Each has its side effects in a set order, and whatever it declares ends with it."""

from expressions import FLOAT_BITS, FLOAT_FRACTION
from scope import U8, U32, Integer


def pointer_into(expressions, scope, wanted):
    """A pointer to `wanted.count` elements, which may be in either of two arrays."""

    def fits(array):
        allowed = (array.writable or not wanted.writable) and (wanted.may_be_shared or not array.may_be_shared)
        return array.type == wanted.type and array.count >= wanted.count and allowed

    def one():
        array = expressions.random.choice(list(filter(fits, scope.arrays)))
        return expressions.spell(f"{array.start} + #{array.count - wanted.count + 1}")

    return f"{expressions.condition(0)} ? {one()} : {one()}" if expressions.chance(0.7) else one()


class Statements:
    def __init__(self, expressions, helpers=(), extras=None):
        """`extras` are further makers of statements, with their weights."""
        self.expressions, self.helpers, self.extras = expressions, helpers, extras or {}
        self.random, self.scope, self.spell = expressions.random, expressions.scope, expressions.spell

    def __call__(self):
        scope = self.scope
        forms = {
            self.assign: 10,
            self.through_reference: 1,
            self.checked_arithmetic: 0.4,
            self.copy_bytes: 1.2 * any(array.writable for array in scope.arrays),
            self.walk: 0.5 * bool(scope.arrays),
            self.repoint: 3 * bool(scope.pointers),
            self.copy_object: 1.5 * any(one.writable for one in scope.objects),
            self.assign_float: 2 * bool(scope.floats),
            self.call: 3 * bool(self.helpers),
        } | self.extras
        return self.random.choices(list(forms), list(forms.values()))[0]()

    def target(self):
        in_memory = [place for place in self.scope.places if place.writable]
        scalars = [place for place in self.scope.scalars if place.writable]
        return self.random.choice(in_memory if in_memory and self.expressions.chance(0.55) else scalars)

    def update(self, kind, spelling, value):
        """Mostly keeps something of the old value, so that an early mistake still shows at the end."""
        adds_safely = not kind.signed or kind.bits < 32
        operator = self.random.choice(("=", "^=", "^=", "+=", "-=") if adds_safely else ("=", "^=", "^="))
        return f"{spelling} {operator} {kind}({value});"

    def store(self, value):
        place = self.target()
        return self.update(place.type, self.spell(place.spelling), value)

    def assign(self):
        place = self.target()
        value = self.expressions.integer(place.type, self.random.choice((1, 2, 2)))
        return self.update(place.type, self.spell(place.spelling), value)

    def assign_float(self):
        return f"{self.random.choice(self.scope.floats)} = {self.expressions.real(FLOAT_BITS, FLOAT_FRACTION, 2)};"

    def lvalues(self, kind):
        places = self.scope.scalars + self.scope.places
        return [place.spelling for place in places if place.type == kind and place.writable and place.addressable]

    def either(self, spellings):
        first, second = (self.spell(self.random.choice(spellings)) for _ in range(2))
        return f"{self.expressions.condition(0)} ? {first} : {second}"

    def through_reference(self):
        kind = self.target().type
        if not (spellings := self.lvalues(kind)):
            return self.assign()
        change = self.update(kind, "chosen", self.expressions.integer(kind, 1))
        return f"{{ {kind}& chosen = {self.either(spellings)}; {change} }}"

    def checked_arithmetic(self):
        kind, name = self.expressions.any_type(), self.random.choice(("add", "sub", "mul"))
        call = f"__builtin_{name}_overflow({self.expressions.leaf(kind)}, {self.expressions.operand(kind, 0)}, &exact)"
        return f"{{ {kind} exact; const bool over = {call}; {self.store('over ? ~exact : exact')} }}"

    def bytes_of(self, array, length):
        pointer = f"({'' if array.writable else 'const '}u8*){array.start}"
        return self.spell(f"{pointer} + #{array.bytes - length + 1}")

    def copy_bytes(self):
        to = self.random.choice([array for array in self.scope.arrays if array.writable])
        source = self.random.choice(self.scope.arrays)
        most = self.random.randint(1, min(to.bytes, source.bytes, 11))
        length = self.random.choice((most, most, self.expressions.below(most + 1)))
        size = max(size for size in (1, 2, 4, 8) if size <= most)
        kind = Integer(size * 8, self.expressions.chance(0.5))
        match self.random.randrange(6):
            case 0:
                return f"__builtin_memset({self.bytes_of(to, most)}, {self.expressions.operand(U8, 0)}, {length});"
            case 1 | 2:
                return f"__builtin_memmove({self.bytes_of(to, most)}, {self.bytes_of(source, most)}, {length});"
            case 3:
                copy = f"__builtin_memcpy({self.bytes_of(to, size)}, &piece, {size});"
                return f"{{ const {kind} piece = {self.expressions.integer(kind, 1)}; {copy} }}"
            case _:
                copy = f"__builtin_memcpy(&piece, {self.bytes_of(source, size)}, {length if size == most else size});"
                return f"{{ {kind} piece = 0; {copy} {self.store('piece')} }}"

    def walk(self):
        array = self.random.choice(self.scope.arrays)
        bounds = self.spell(f"*at = {array.start}, *end = at + #{min(array.count, 5) + 1}")
        return f"for (const {array.type} {bounds}; at != end; ++at) {self.store('*at')}"

    def repoint(self):
        name, array = self.random.choice(self.scope.pointers)
        value = pointer_into(self.expressions, self.scope, array)
        if self.expressions.chance(0.15):
            return self.store(f"{self.spell(name)} == ({value})")
        return f"{self.spell(name)} = {value};"

    def copy_object(self):
        to = self.random.choice([one for one in self.scope.objects if one.writable])
        alike = [one for one in self.scope.objects if one.type == to.type]
        if self.expressions.chance(0.5):
            return f"{self.spell(to.spelling)} = {self.either([one.spelling for one in alike])};"
        place = self.random.choice(to.type.fields)
        change = self.update(place.type, self.spell(f"chosen.{place.spelling}"), self.expressions.leaf(place.type))
        return f"{{ auto& chosen = {self.either([one.spelling for one in alike if one.writable])}; {change} }}"

    def call(self, helper=None, depth=None):
        helper = helper or self.random.choice(self.helpers)
        # The pointer stays clear of shared memory, so that a helper can be called between any two barriers.
        operands = [
            depth or self.expressions.below(4),
            self.expressions.integer(helper.result, 1),
            self.either(self.lvalues(U32)),
            pointer_into(self.expressions, self.scope, helper.window),
        ]
        if helper.struct:
            operands.append(self.either([one.spelling for one in self.scope.objects if one.type == helper.struct]))
        return f"{{ const auto result = {helper.name}({', '.join(operands)}); {self.store('result')} }}"
