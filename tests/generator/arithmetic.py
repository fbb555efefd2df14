"""Operations on values whose magnitude is known. Each narrows its operands until its result is defined and finite."""

from __future__ import annotations

import math
from dataclasses import dataclass
from random import Random

from generator.pieces import replaceable, unmarked
from generator.types import BOOL, INT, INTEGERS, NARROW, UINT, ULONG, Scalar, common


@dataclass(frozen=True)
class Value:
    text: str  # binds as tightly as a cast
    type: Scalar
    bound: int  # on the magnitude; at least 1, so that a reducer may put 1 in its place
    negative: bool  # whether it may be


def anything(text: str, type: Scalar) -> Value:
    return Value(text, type, type.most + type.signed, type.signed)


def bounded(text: str, type: Scalar, bound: int, negative: bool) -> Value:
    if bound > type.most or (negative and not type.signed):
        return anything(text, type)
    return Value(text, type, max(bound, 1), negative)


def truth(text: str) -> Value:
    return Value(text, INT, 1, False)


def retyped(text: str, type: Scalar, *sources: Value) -> Value:
    """The result of something that gives one of the sources, as a `type`."""
    return bounded(text, type, max(value.bound for value in sources), any(value.negative for value in sources))


def reducible(value: Value) -> Value:
    one = "1" if value.type == INT else f"({value.type.name})1"
    return retyped(replaceable(value.text, one), value.type, value)


def maths(name: str, first: Value, *others: str) -> str:
    return f"{name}{first.type.suffix}({', '.join([first.text, *others])})"


def _fit_real(random: Random, value: Value, limit: int) -> Value:
    limit = min(limit, 2**20)
    texts = [maths("fmod", value, str(limit)), f"clamp({value.text}, -{limit}, {limit})"]
    return Value(random.choice(texts), value.type, limit, True)


def fit(random: Random, value: Value, limit: int) -> Value:
    """A value of the same promoted type whose magnitude is at most `limit`."""
    if value.bound <= limit:
        return value
    if value.type.real:
        return _fit_real(random, value, limit)
    type, text = value.type.promoted, value.text
    mask = 2 ** ((limit + 1).bit_length() - 1) - 1
    divisor = random.choice([limit, min(limit, 1000)]) + 1
    choices = [Value(f"({text} & {mask}{type.suffix})", type, mask, False)]
    if divisor <= type.most:
        choices.append(Value(f"({text} % {divisor}{type.suffix})", type, divisor - 1, value.negative))
    shift = value.bound.bit_length() - limit.bit_length() + 1
    if shift <= 4:
        choices.append(Value(f"({text} >> {shift})", type, limit, value.negative))
    if type == INT:
        choices += [anything(f"({narrow.name}){text}", narrow) for narrow in NARROW[::3] if narrow.most < limit]
    return random.choice(choices)


def convertible(random: Random, value: Value, type: Scalar) -> Value:
    """A value whose conversion to `type` is defined."""
    if not value.type.real or type.real or type == BOOL:
        return value
    value = fit(random, value, type.most // 2)
    return value if type.signed else Value(maths("fabs", value), value.type, value.bound, False)


def cast(random: Random, value: Value, type: Scalar) -> Value:
    if value.type == type:
        return value
    value = convertible(random, value, type)
    # Rounding to a real may pass the bound.
    bound = 2 * value.bound if type.real and value.bound > 2**24 else value.bound
    return bounded(f"({type.name}){value.text}", type, bound, value.negative)


def integer(random: Random, value: Value) -> Value:
    return cast(random, value, random.choice(INTEGERS)) if value.type.real else value


def natural(random: Random, value: Value, limit: int) -> Value:
    """An integer in 0..limit."""
    value = fit(random, integer(random, value), limit)
    if value.negative:
        return Value(f"{'labs' if value.type.bits == 64 else 'abs'}({value.text})", value.type.promoted, limit, False)
    return value


def divisor(random: Random, value: Value) -> Value:
    """At least 1."""
    if value.type.real:
        return Value(f"({maths('fabs', value)} + 1)", value.type, value.bound + 1, False)
    value = natural(random, value, random.choice([7, 1000, value.type.promoted.most - 1]))
    return Value(f"({value.text} + 1)", value.type.promoted, value.bound + 1, False)


def add(random: Random, op: str, a: Value, b: Value) -> Value:
    type = common(a.type, b.type)
    if type.signed and a.bound + b.bound > type.most:
        a, b = fit(random, a, type.most // 2), fit(random, b, type.most // 2)
    bound = (a.bound + b.bound) * (1 + type.real)
    return bounded(f"({a.text} {op} {b.text})", type, bound, op == "-" or a.negative or b.negative)


def multiply(random: Random, op: str, a: Value, b: Value) -> Value:
    type = common(a.type, b.type)
    if type.signed and a.bound * b.bound > type.most:
        a = fit(random, a, math.isqrt(type.most))
        b = fit(random, b, type.most // a.bound)
    return bounded(f"({a.text} * {b.text})", type, a.bound * b.bound * (1 + type.real), a.negative or b.negative)


def divide(random: Random, op: str, a: Value, b: Value) -> Value:
    if op == "%":
        a, b = integer(random, a), integer(random, b)
    if b.type.real or random.random() < 0.6:
        b = divisor(random, b)
    else:
        a, b = fit(random, a, a.type.promoted.most), anything(f"({b.text} | 1)", b.type.promoted)
    type = common(a.type, b.type)
    return bounded(f"({a.text} {op} {b.text})", type, a.bound * (1 + type.real), a.negative or b.negative)


def guarded_divide(random: Random, op: str, a: Value, pure_b: Value) -> Value:
    """Traps if it is evaluated ahead of its guard."""
    a, b = integer(random, a), integer(random, pure_b)
    a, text = fit(random, a, a.type.promoted.most), unmarked(b.text)
    return bounded(f"({text} ? {a.text} {op} {text} : 0)", common(a.type, b.type), a.bound, a.negative or b.negative)


def bitwise(random: Random, op: str, a: Value, b: Value) -> Value:
    a, b = integer(random, a), integer(random, b)
    negative = a.negative or b.negative
    bound = 2 ** max(a.bound, b.bound).bit_length() - (not negative)
    return bounded(f"({a.text} {op} {b.text})", common(a.type, b.type), bound, negative)


def shift(random: Random, op: str, a: Value, b: Value) -> Value:
    a = integer(random, a)
    type = a.type.promoted
    if op == "<<" and type.signed:
        b = natural(random, b, 15)
        a = natural(random, a, type.most >> b.bound)
        type = a.type.promoted
    else:
        b = natural(random, b, type.bits - 1)
    return bounded(f"({a.text} {op} {b.text})", type, a.bound << b.bound if op == "<<" else a.bound, a.negative)


def compare(random: Random, op: str, a: Value, b: Value) -> Value:
    return truth(f"({a.text} {op} {b.text})")


def extreme(random: Random, op: str, a: Value, b: Value) -> Value:
    type = common(a.type, b.type)
    name = f"f{op}{type.suffix}" if type.real and random.random() < 0.5 else op
    return retyped(f"{name}({a.text}, {b.text})", type, a, b)


BINARY = {
    **dict.fromkeys(["+", "-"], add),
    "*": multiply,
    **dict.fromkeys(["/", "%"], divide),
    **dict.fromkeys(["&", "|", "^"], bitwise),
    **dict.fromkeys(["<<", ">>"], shift),
    **dict.fromkeys(["<", "<=", ">", ">=", "==", "!=", "&&", "||"], compare),
    **dict.fromkeys(["min", "max"], extreme),
}


def unary(random: Random, value: Value) -> Value:
    type = value.type.promoted
    op = random.choice(["-", "-", "!", "+"] + (["round", "sqrt"] if type.real else ["~", "~", "popcount"]))
    if op == "!":
        return truth(f"(!{value.text})")
    if op == "popcount":
        return Value(f"(int)popcount(({ULONG.name if type.bits == 64 else UINT.name}){value.text})", INT, 64, False)
    if op == "sqrt":
        return Value(f"sqrt{type.suffix}({maths('fabs', value)})", type, math.isqrt(value.bound) + 1, False)
    if op == "round":
        name = random.choice(["floor", "ceil", "trunc", "round", "rint", "fabs"])
        return retyped(maths(name, value), type, value)
    if op == "-":
        value = fit(random, value, type.most)
    return bounded(f"({op}{value.text})", type, value.bound + (op == "~"), True)
