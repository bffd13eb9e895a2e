"""The memory that generated code can name at some point. In any spelling, `#N` stands for an index below N."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple


class Integer(NamedTuple):
    bits: int
    signed: bool

    def __str__(self):
        return f"{'i' if self.signed else 'u'}{self.bits}"

    @property
    def unsigned(self):
        return Integer(self.bits, False)

    @property
    def wrapping(self):
        """The type in which its arithmetic cannot overflow; a narrower one would be promoted to `int`."""
        return Integer(max(self.bits, 32), False)


INTEGERS = U8, I8, U16, I16, U32, I32, U64, I64 = [Integer(bits, sign) for bits in (8, 16, 32, 64) for sign in (0, 1)]


class Place(NamedTuple):
    """An integer lvalue."""

    type: Integer
    spelling: str
    writable: bool = True
    addressable: bool = True
    may_be_shared: bool = False


class Array(NamedTuple):
    """`count` integers from the pointer `start`."""

    type: Integer
    start: str
    count: int
    writable: bool = True
    may_be_shared: bool = False

    @property
    def bytes(self):
        return self.count * self.type.bits // 8

    def element(self):
        return Place(self.type, f"{self.start}[#{self.count}]", self.writable, may_be_shared=self.may_be_shared)


class Struct(NamedTuple):
    name: str
    fields: list[Place]


class Object(NamedTuple):
    """An lvalue of a struct's type."""

    type: Struct
    spelling: str
    writable: bool = True

    def fields(self):
        spelled = (place._replace(spelling=f"{self.spelling}.{place.spelling}") for place in self.type.fields)
        return [place._replace(writable=self.writable) for place in spelled]


@dataclass
class Scope:
    scalars: list[Place] = field(default_factory=list)
    """Plain variables, which are the cheapest to compile and so are chosen most often."""
    places: list[Place] = field(default_factory=list)
    arrays: list[Array] = field(default_factory=list)
    objects: list[Object] = field(default_factory=list)
    pointers: list[tuple[str, Array]] = field(default_factory=list)
    """Pointer variables, each with the array that it gives access to."""
    floats: list[str] = field(default_factory=list)

    def add_array(self, array):
        self.arrays.append(array)
        self.places.append(array.element())

    def add_object(self, one):
        self.objects.append(one)
        self.places += one.fields()

    def without_shared(self):
        """For the stretch between two barriers in which other threads write to shared memory."""
        return replace(
            self,
            places=[place for place in self.places if not place.may_be_shared],
            arrays=[array for array in self.arrays if not array.may_be_shared],
            pointers=[pointer for pointer in self.pointers if not pointer[1].may_be_shared],
        )


# As kernel_support.hpp declares them.
RECORD = Struct(
    "Record",
    [
        Place(U8, "tag"),
        Place(U32, "low", addressable=False),
        Place(I32, "middle", addressable=False),
        Place(I16, "pair[#2]"),
        Place(I64, "wide", addressable=False),
        Place(U64, "rest", addressable=False),
        Place(I8, "last"),
    ],
)
ARGUMENTS = [
    Place(kind, f"arguments.{name}", writable=False)
    for kind, name in ((I8, "small"), (U32, "word"), (U16, "list[#3]"), (I64, "wide"))
]
INPUT = Place(U32, "v.in[#64]", writable=False)
OWNED = {"words": (U32, 4), "bytes": (U8, 7), "halves": (I16, 3), "longs": (U64, 2)}
