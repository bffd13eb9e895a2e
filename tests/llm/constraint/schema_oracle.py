"""Makes schemas, and judges documents with jsonschema, pydantic and Python's own JSON and UTF-8 decoders.

usage: cases FILE COUNT SEED   writes lines of {"schema", "may_fail", "valid", "invalid"}
       judge FILE              reads lines of {"schema", "documents"}, the documents in hexadecimal
"""

import datetime
import enum
import json
import math
import random
import re
import sys
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

import jsonschema
from pydantic import BaseModel, Field, TypeAdapter


class Colour(enum.Enum):
    RED = "red"
    GREEN = "grün"


class Cat(BaseModel):
    kind: Literal["cat"]
    lives: int = Field(ge=1, le=9)


class Dog(BaseModel):
    name: str = Field(min_length=2, max_length=5)
    kind: Literal["dog"]


class Household(BaseModel):
    pets: list[Annotated[Cat | Dog, Field(discriminator="kind")]] = Field(max_length=3)
    colour: Colour | None = None
    share: float = Field(gt=0, lt=1)
    place: tuple[float, int, str]
    counts: dict[Colour, int]
    notes: dict[str, Any]
    next_door: "Household | None" = None


class Event(BaseModel):
    key: uuid.UUID
    day: datetime.date
    hour: datetime.time
    moment: datetime.datetime


EMAIL = r"^(?!\.)(?!.*\.\.)([A-Za-z0-9_'+\-\.]*)[A-Za-z0-9_+-]@([A-Za-z0-9][A-Za-z0-9\-]*\.)+[A-Za-z]{2,}$"
PATTERNS = [
    EMAIL,
    "a",
    "^a*$",
    "^(ab|é)+$",
    "b$|^1",
    r"^\d{1,3}(\.\d)?$",
    "^[^a]{2}",
    "^[à-世]😀?$",
    r'^["\\\n]+$',
    "^$",
]
BOUNDS = [0, 1, -1, 2, 10, 99, -100, 0.5, -0.1, 0.3, 1e-7, 12345.678, 2**53 + 1, 1e17, -1e300]
SCALARS = [
    None,
    True,
    False,
    0,
    1,
    2,
    -1,
    10,
    100,
    0.5,
    -0.25,
    12345.678,
    "",
    "a",
    "ab",
    "abab",
    "é",
    "1.5",
    "世😀",
    '"\n',
]
NAMES = ["a", "ab", "b", "é", ""]
TYPES = ["null", "boolean", "integer", "number", "string", "array", "object"]

FORMATS = jsonschema.FormatChecker(["date", "uuid"])
FORMATS.checks("time", ValueError)(lambda text: not isinstance(text, str) or datetime.time.fromisoformat(text).tzinfo)
FORMATS.checks("date-time", ValueError)(
    lambda text: not isinstance(text, str) or TypeAdapter(datetime.datetime).validate_python(text).tzinfo
)


def match_as_ecma(_validator: Any, pattern: str, text: Any, _schema: Any) -> Iterator[Exception]:
    """In Python alone, $ also matches before a last newline and \\d matches the digits of every script."""
    if isinstance(text, str) and not re.search(pattern.replace("$", r"\Z"), text, re.ASCII):
        yield jsonschema.ValidationError(f"does not match {pattern}")


Validator = jsonschema.validators.extend(jsonschema.Draft202012Validator, {"pattern": match_as_ecma})


def random_value(rng: random.Random, depth: int) -> Any:
    """Objects have one key at most, so that the order of properties cannot matter."""
    if depth == 0 or rng.random() < 0.6:
        return rng.choice(SCALARS)
    if rng.random() < 0.5:
        return [random_value(rng, depth - 1) for _ in range(rng.randrange(4))]
    return {name: random_value(rng, depth - 1) for name in rng.sample(NAMES, rng.randrange(2))}


def random_schema(rng: random.Random, depth: int, may_recur: bool = False) -> Any:
    def inner() -> Any:
        return random_schema(rng, depth - 1, True)

    def branches() -> list[Any]:
        return [random_schema(rng, depth - 1, may_recur) for _ in range(rng.randint(1, 3))]

    if rng.random() < 0.15:
        return rng.choice([True, False, {"$ref": "#"} if may_recur else {}])
    kind = rng.choice(TYPES[2:] + ["other"] * 2 if depth > 0 else TYPES[:5])
    keywords: dict[str, Any] = {}
    if kind in ("integer", "number"):
        keywords = {name: rng.choice(BOUNDS) for name in ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum")}
    elif kind == "string":
        keywords = {"minLength": rng.randrange(4), "maxLength": rng.randrange(9), "pattern": rng.choice(PATTERNS)}
    elif kind == "array":
        keywords = {
            "prefixItems": [inner()],
            "items": inner(),
            "minItems": rng.randrange(3),
            "maxItems": rng.randrange(5),
        }
    elif kind == "object":
        keywords = {"required": rng.sample(NAMES, rng.randrange(3)), "propertyNames": {"maxLength": rng.randrange(4)}}
    schema = {name: value for name, value in keywords.items() if rng.random() < 0.45}
    if kind == "object":
        schema["properties"] = {name: inner() for name in rng.sample(NAMES, rng.randrange(4))}
        schema["additionalProperties"] = inner()
    if kind != "other" and rng.random() < 0.8:
        schema["type"] = kind if rng.random() < 0.8 else list(dict.fromkeys([kind, rng.choice(TYPES)]))
    if rng.random() < 0.1:
        schema["enum"] = [random_value(rng, 2) for _ in range(8)]
    if depth > 0 and (kind == "other" or rng.random() < 0.15):
        schema[rng.choice(["anyOf", "anyOf", "oneOf", "allOf"])] = branches()
    return schema


def cases(count: int, seed: int) -> Iterator[dict[str, Any]]:
    fixed = [True, Household.model_json_schema(), Event.model_json_schema()]
    fixed += [{"type": "string", "pattern": pattern, "maxLength": 12} for pattern in PATTERNS]
    fixed += [{"type": "string", "format": name} for name in ("date", "time", "date-time", "uuid")]
    for schema in fixed:
        yield {"schema": schema, "may_fail": False, "valid": [], "invalid": []}
    rng = random.Random(seed)
    for _ in range(count):
        schema = random_schema(rng, 3)
        case = {"schema": schema, "may_fail": True, "valid": [], "invalid": []}
        validator = Validator(schema)
        for value in SCALARS + [random_value(rng, 2) for _ in range(20)]:
            spelling = json.dumps(value, ensure_ascii=False, separators=rng.choice([(",", ":"), (" , ", " : ")]))
            case["valid" if validator.is_valid(value) else "invalid"].append(spelling)
        yield case


def finite(spelling: str) -> float:
    if not math.isfinite(float(spelling)):
        raise ValueError(f"{spelling} is not finite")
    return float(spelling)


def judge(path: Path) -> bool:
    passed = True
    for line in path.read_bytes().splitlines():
        case = json.loads(line)
        validator = Validator(case["schema"], format_checker=FORMATS)
        for document in map(bytes.fromhex, case["documents"]):
            try:
                value = json.loads(document.decode(), parse_float=finite, parse_constant=finite)
                json.dumps(value, ensure_ascii=False).encode()  # Refuses a lone surrogate.
                validator.validate(value)
            except (ValueError, jsonschema.ValidationError) as error:
                print(f"{document!r} under {json.dumps(case['schema'])}: {error!a}")
                passed = False
    return passed


if __name__ == "__main__":
    if sys.argv[1] == "judge":
        sys.exit(0 if judge(Path(sys.argv[2])) else 1)
    Path(sys.argv[2]).write_text("".join(json.dumps(case) + "\n" for case in cases(*map(int, sys.argv[3:]))))
