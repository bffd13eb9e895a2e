"""Whole kernels, and programs of them. A seed gives the same kernel in whichever program it stands.

No kernel races. A thread writes only the buffer elements that it owns. Any thread may read shared memory, except
between the two barriers that enclose a phase of writes, where each has one element or all use the same atomic.
"""

from control import Control
from functions import Function, Unit
from scope import ARGUMENTS, I32, INPUT, OWNED, RECORD, U32, Array, Object, Place, Scope
from statements import Statements

# Each of the eight totals takes only operations that commute with one another.
TOTALS = [("add", "sub"), ("add", "loop"), ("min",), ("max",), ("and",), ("or",), ("xor",), ("xor",)]
GROUP_SIZES = (1, 5, 32, 32, 48, 64)
BARRIER = "group.barrier();"


class IndexKernel:
    def __init__(self, unit):
        self.unit, self.random = unit, unit.random
        self.scope = Scope(scalars=[Function.read_only("id")], places=[INPUT, INPUT, self.random.choice(ARGUMENTS)])
        self.function = Function(unit, self.scope)
        self.expressions = self.function.expressions
        self.extras = {self.add_to_total: self.random.choice((0, 0, 1)), self.move_quad: self.random.choice((0, 0, 1))}

    def declare_variables(self):
        scope, random = self.scope, self.random
        scope.scalars.append(self.function.declare_scalar(U32, "v.in[id % 64]"))
        if self.expressions.chance(0.3):
            scope.add_array(Array(U32, "v.in.unchecked().data()", 64, writable=False))
        for name in random.sample(list(OWNED), random.randint(1, 2)):
            kind, count = OWNED[name]
            start = random.choice((f"&v.{name}[id * {count}]", f"v.{name}.unchecked().data() + id * {count}"))
            self.function.declarations.append(f"{kind}* const {name} = {start};")
            scope.add_array(Array(kind, name, count))
            scope.places.append(Place(kind, f"v.{name}[id * {count} + #{count}]"))
        if self.unit.struct == RECORD:
            scope.add_object(Object(RECORD, "v.records[id]"))
        self.function.declare_variables(scalars=3, richness=0.5)

    def add_to_total(self):
        slot = self.random.randrange(len(TOTALS))
        operation, value = self.random.choice(TOTALS[slot]), self.expressions.leaf(U32)
        if operation != "loop":
            return f"atomic_{operation}(v.totals[{slot}], {value});"
        attempt = f"atomic_compare_exchange(v.totals[{slot}], seen, seen + {value})"
        return f"if (id % 16 == 1) for (u32 seen = 0, old; (old = {attempt}) != seen;) seen = old;"

    def move_quad(self):
        spelled = self.expressions.spell("auto quad = v.in.as<Vec<u32, 4>>()[#16]; quad[#4]")
        return f"{{ {spelled} ^= {self.scope.scalars[1].spelling}; v.words.as<Vec<u32, 4>>()[id] = quad; }}"

    def leave(self):
        return f"{{ v.words[id * 4] += {self.function.digest()}; return; }}"

    def divergent(self, size, scope=None, extras=None, may_return=False):
        expressions = self.expressions.within(scope or self.scope)
        statements = Statements(expressions, self.unit.helpers, self.extras | (extras or {}))
        return Control(self.function, expressions, statements, self.leave if may_return else None).region(size)

    def define(self):
        """The kernel's lines, and the fields of its Case for devices and for the host; `@` is its namespace."""
        self.declare_variables()
        body = [*self.divergent(self.random.randint(4, 9), may_return=True), self.leave()]
        lines = self.function.define("void run(u32 id, Views v, Arguments arguments)", body)
        return lines, "launch<@run, 0>", "@run"


class GroupKernel(IndexKernel):
    def __init__(self, unit):
        super().__init__(unit)
        self.size = self.random.choice(GROUP_SIZES)
        self.uniform = self.expressions.within(Scope(places=[*ARGUMENTS, unit.tables[0].element()]))
        self.shared_type = self.expressions.any_type()
        self.counter_type = self.random.choice((None, U32, I32, "float"))

    def declare_variables(self):
        size, kind, declarations = self.size, self.shared_type, self.function.declarations
        declarations += [
            "const u32 id = group.global_id(), me = group.local_id();",
            f"const auto tile = group.template shared<{kind}, {size}>();",
            f"tile[me] = {kind}(v.in[id % 64] * 0x9e3779b9ull);",
        ]
        if self.counter_type:
            declarations.append(f"const auto counters = group.template shared<{self.counter_type}, 2>();")
            declarations.append("if (me == 0) counters[0] = counters[1] = 5;")
            self.scope.places.append(Place(I32, "i64(counters[#2])", writable=False, may_be_shared=True))
        declarations.append(BARRIER)
        tile = Place(kind, f"tile[#{size}]", writable=False, may_be_shared=True)
        self.scope.places += [tile, tile]
        self.scope.add_array(Array(kind, "tile.unchecked().data()", size, writable=False, may_be_shared=True))
        for value in ("arguments.word + group.id() * 0x9e3779b9", "arguments.list[group.id()]"):
            self.uniform.scope.scalars.append(self.function.declare_scalar(U32, value))
            self.scope.places.append(self.uniform.scope.scalars[-1]._replace(writable=False))
        # The same in every thread, though neither this compiler nor a browser's can prove it.
        self.uniform.scope.places += self.random.choice(([], [INPUT] * 2, [tile] * 2))
        super().declare_variables()

    def write_phase(self):
        scope = self.scope.without_shared()
        turn = self.uniform.scope.scalars[0].spelling
        own = self.random.choice(("me", f"{self.size - 1} - me", f"(me + {turn} % 64) % {self.size}"))
        scope.places.append(place := Place(self.shared_type, f"tile[{own}]"))
        expressions = self.expressions.within(scope)

        def write():
            return Statements(expressions).update(place.type, place.spelling, expressions.integer(place.type, 1))

        return [BARRIER, *self.divergent(self.random.randint(1, 2), scope, {write: 30}), BARRIER]

    def atomic_phase(self):
        scope, kind = self.scope.without_shared(), self.counter_type
        expressions = self.expressions.within(scope)
        operation = self.random.choice(("add", "sub", "min", "max") + ("and", "or", "xor") * (kind != "float"))

        def change():
            # Small whole floats add up exactly in any order.
            value = f"float({expressions.leaf(I32)} % 8)" if kind == "float" else expressions.leaf(kind)
            return expressions.spell(f"atomic_{operation}(counters[#2], {value});")

        def take_ticket():
            return "atomic_add(v.totals[0], u32(i64(atomic_add(counters[0], 1))));"

        form = self.random.choice((change, change, take_ticket))
        return [BARRIER, *self.divergent(self.random.randint(1, 2), scope, {form: 30}), BARRIER]

    def read_neighbour(self):
        other = f"id - me + (me + 1) % {self.size}"
        name = self.random.choice(list(OWNED))
        element = self.expressions.spell(f"v.{name}[({other}) * {OWNED[name][1]} + #{OWNED[name][1]}]")
        return [BARRIER, f"{self.scope.scalars[1].spelling} += {element};", BARRIER]

    def shuffle(self):
        kind = self.expressions.any_type()
        value = f"group.subgroup().shuffle_xor({self.expressions.leaf(kind)}, {self.random.randint(1, 3)})"
        return [f"{{ const {kind} other = {value}; {Statements(self.expressions).store('other')} }}"]

    def change_uniform(self):
        name = self.random.choice(self.uniform.scope.scalars[:2]).spelling
        broadcast = f"group.uniform({self.expressions.leaf(self.expressions.any_type())})"
        return [f"{name} += {self.random.choice((broadcast, self.uniform.integer(U32, 1)))};"]

    def uniform_statement(self):
        forms = {
            self.write_phase: 3,
            self.atomic_phase: 3 * bool(self.counter_type),
            lambda: self.divergent(self.random.randint(1, 3)): 2,
            self.change_uniform: 2,
            self.read_neighbour: 0.7,
            self.shuffle: 1.5 * (self.size % 32 == 0),
        }
        return "\n".join(self.random.choices(list(forms), list(forms.values()))[0]())

    def define(self):
        self.declare_variables()
        self.uniform.has_floats = False
        control = Control(self.function, self.uniform, self.uniform_statement, self.leave)
        body = "\n".join(control.region(self.random.randint(2, 5))).splitlines()
        body += [*self.divergent(self.random.randint(0, 2), may_return=True), self.leave()]
        lines = self.function.define("template <class G> void run(G group, Views v, Arguments arguments)", body)
        return lines, f"launch<@run<Group<{self.size}>>, {self.size}>", f"nullptr, @run<HostGroup>, {self.size}"


def program(seeds, host_only=False):
    """The C++ source of a program that checks the kernels of these seeds, which ascend."""
    lines, cases = ['#include "fuzz/kernel_support.hpp"', "", "namespace lanewise::fuzz {", "namespace {"], []
    for seed in seeds:
        unit = Unit(seed)
        kernel, on_devices, on_host = (GroupKernel if unit.random.random() < 0.3 else IndexKernel)(unit).define()
        lines += ["", f"namespace seed{seed} {{", *unit.lines, *kernel, "}"]
        case = f"    {{{seed}, {'nullptr' if host_only else on_devices}, {on_host}}},"
        cases.append(case.replace("@", f"seed{seed}::"))
    lines += ["", "constexpr Case cases[] = {", *cases, "};", "", "}", "}", ""]
    lines += ["int main(int argc, char** argv) { return run_cases(lanewise::fuzz::cases, argc, argv); }", ""]
    return "\n".join(lines)
