"""A kernel's constants and helper functions, and the variables of any function."""

from random import Random
from typing import NamedTuple

from control import Control
from expressions import Expressions, literal
from scope import I32, INTEGERS, RECORD, U32, Array, Integer, Object, Place, Scope, Struct
from statements import Statements, pointer_into


class Helper(NamedTuple):
    name: str
    result: Integer
    window: Array
    struct: Struct | None


class Unit:
    """One kernel's namespace. Each draws only some of the features, which makes for smaller and more varied kernels."""

    def __init__(self, seed):
        self.random = random = Random(seed)
        self.types = [U32, *random.sample([I32, *INTEGERS], random.randint(1, 3))]
        self.has_floats = random.random() < 0.25
        self.lines = []
        self.tables = [self.table("table0", U32), self.table("table1", random.choice(self.types))]
        self.struct = random.choice((None, None, None, RECORD, "new"))
        if self.struct == "new":
            self.struct = self.define_struct()
        if self.struct:
            self.lines.append(f"constexpr {self.struct.name} samples[2] = {{{self.sample()}, {self.sample()}}};")
        self.helpers = []
        for number in range(random.choice((0, 0, 0, 0, 0, 1, 1, 2))):
            self.helpers.append(self.define_helper(f"helper{number}"))

    def table(self, name, kind):
        values = [literal(self.random, kind) for _ in range(self.random.randint(3, 6))]
        self.lines.append(f"constexpr {kind} {name}[] = {{{', '.join(values)}}};")
        return Array(kind, name, len(values), writable=False)

    def define_struct(self):
        packed, fields, members = self.random.random() < 0.3, [], []
        for number in range(self.random.randint(2, 5)):
            kind, name = self.random.choice(INTEGERS), f"field{number}"
            width = f" : {self.random.randint(2, kind.bits - 1)}"
            suffix = self.random.choice(("", "", width, width, "[3]"))
            members.append(f"{kind} {name}{suffix};")
            fields.append(Place(kind, name + "[#3]" * (suffix == "[3]"), addressable=not packed and suffix != width))
        self.lines.append(f"struct {'[[gnu::packed]] ' * packed}Shape {{ {' '.join(members)} }};")
        return Struct("Shape", fields)

    def sample(self):
        def value(place):
            one = literal(self.random, place.type)
            return f"{{{one}, {literal(self.random, place.type)}}}" if "#" in place.spelling else one

        return f"{{{', '.join(map(value, self.struct.fields))}}}"

    def define_helper(self, name):
        random, result = self.random, self.random.choice(self.types)
        helper = Helper(name, result, Array(U32, "window", 2, writable=False), random.choice((None, self.struct)))
        function = Function(self, Scope(scalars=[Function.read_only("depth"), Place(result, "value")]))
        function.scope.places.append(Place(U32, "out"))
        function.scope.add_array(helper.window)
        parameters = f"u32 depth, {result} value, u32& out, const u32* window"
        if helper.struct:
            parameters += f", {helper.struct.name} copy"
            function.scope.add_object(Object(helper.struct, "copy"))
        function.declare_variables(scalars=1, richness=0.15)
        callable_helpers = [other for other in self.helpers if other.struct in (None, helper.struct)]
        statements = Statements(function.expressions, callable_helpers)

        def leave():
            return f"return {function.expressions.integer(result, 1)};"

        body = Control(function, function.expressions, statements, leave).region(random.randint(1, 3))
        # Recursive calls stand outside every loop, to bound the work. They are rare, because lavapipe takes seconds
        # to compile the stack that each copy of a recursive function has.
        for _ in range(random.randint(1, 2) if random.random() < 0.03 else 0):
            body += [f"if (depth > 0) {statements.call(helper, 'depth - 1')}", statements.assign()]
        self.lines += function.define(f"{result} {name}({parameters})", [*body, f"return {function.digest()};"])
        return helper


class Function:
    def __init__(self, unit, scope):
        self.unit, self.scope, self.random = unit, scope, unit.random
        self.expressions = Expressions(unit.random, scope, unit.types, unit.has_floats)
        self.declarations = []
        self.results = []
        self.names = 0
        for table in unit.tables:
            scope.add_array(table)

    def name(self, stem):
        self.names += 1
        return f"{stem}{self.names}"

    @staticmethod
    def read_only(name):
        return Place(U32, name, writable=False)

    def counter(self, stem, value):
        name = self.name(stem)
        self.declarations.append(f"u32 {name} = {value};")
        return name

    def declare_scalar(self, kind, value):
        name = self.name("x")
        self.declarations.append(f"{kind} {name} = {value};")
        self.results.append(name)
        return Place(kind, name)

    def declare_variables(self, scalars, richness):
        """`richness` is the chance of each kind of variable beyond scalars."""
        expressions, scope = self.expressions, self.scope
        for kind in [U32] + [expressions.any_type() for _ in range(scalars - 1)]:
            scope.scalars.append(self.declare_scalar(kind, expressions.integer(kind, 1)))
        if self.unit.has_floats:
            self.declarations.append(f"float real = {expressions.real(8, 2, 0)};")
            scope.floats.append("real")
            self.results.append("i32(real * 4)")
        if self.unit.struct and expressions.chance(2 * richness):
            self.declare_objects(self.unit.struct)
        for declare in (self.declare_array, self.declare_array, self.declare_pointer, self.declare_pointer):
            if expressions.chance(richness):
                declare()

    def declare_array(self):
        kind = self.random.choice([self.expressions.any_type(), self.random.choice(self.scope.arrays).type])
        name, count = self.name("local"), self.random.randint(2, 5)
        values = ", ".join(self.expressions.operand(kind, 0) for _ in range(self.random.randint(1, count)))
        self.declarations.append(f"{kind} {name}[{count}] = {{{values}}};")
        self.scope.add_array(Array(kind, name, count))
        self.results += [f"{name}[{index}]" for index in range(count)]

    def declare_objects(self, struct):
        first = self.expressions.spell("samples[#2]")
        self.declarations.append(f"{struct.name} objects[2] = {{{first}, samples[1]}};")
        self.scope.add_object(Object(struct, "samples[#2]", writable=False))
        self.scope.add_object(objects := Object(struct, "objects[#2]"))
        self.results += [self.expressions.spell(place.spelling) for place in objects.fields()]

    def declare_pointer(self):
        model, name = self.random.choice(self.scope.arrays), self.name("pointer")
        writable = model.writable and self.expressions.chance(0.7)
        # Some are kept in an array, and so in memory.
        spelling = f"{name}[#2]" if self.expressions.chance(0.15) else name
        shares = not writable and any(array.may_be_shared for array in self.scope.arrays)
        array = Array(model.type, spelling, min(model.count, 2), writable, shares)
        first, second = (pointer_into(self.expressions, self.scope, array) for _ in range(2))
        declarator = f"{name} = {first}" if spelling == name else f"{name}[2] = {{{first}, {second}}}"
        self.declarations.append(f"{'const ' * (not writable)}{array.type}* {declarator};")
        self.scope.add_array(array)
        self.scope.places.append(array.element())
        self.scope.pointers.append((spelling, array))

    def digest(self):
        """A word that depends on every variable."""
        return " + ".join(f"fold({result}) * {2 * number + 1}" for number, result in enumerate(self.results))

    def define(self, signature, body):
        lines, depth = [], 0
        for line in [f"{signature} {{", *self.declarations, *body, "}"]:
            depth -= line.startswith(("}", ";}"))
            lines.append("    " * depth + line)
            depth += line.endswith("{")
        return lines
