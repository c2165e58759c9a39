"""Checking that a generator's arithmetic comes to its label. No model-written code is executed."""

import ast
import math
import operator
import re
import warnings
from collections.abc import Callable
from fractions import Fraction

from simpleeval import InvalidExpression, SimpleEval

_LONGEST = 400
_LARGEST_COUNT = 170
_OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    # In floating point a huge power overflows at once, where in integers it would run for hours.
    ast.Pow: math.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_NODES = (ast.BinOp, ast.UnaryOp, ast.Call, ast.Name, ast.Constant, ast.Load, *_OPERATORS)
_SIGNS = str.maketrans({"×": "*", "·": "*", "÷": "/", "−": "-", "^": "**"})


def _on_counts(function: Callable[..., float]) -> Callable[..., float]:
    def bounded(*counts: float) -> float:
        if not all(float(count).is_integer() and abs(count) <= _LARGEST_COUNT for count in counts):
            raise ValueError
        return function(*map(int, counts))

    return bounded


_FUNCTIONS = {
    **{name: getattr(math, name) for name in ("sqrt", "exp", "log", "log10", "sin", "cos", "tan", "floor", "ceil")},
    **{name: _on_counts(getattr(math, name)) for name in ("factorial", "comb")},
    **{"abs": abs, "min": min, "max": max, "round": lambda x, places=0: _on_counts(lambda n: round(x, n))(places)},
}


def evaluate(expression: str) -> float | None:
    """The value of an expression. None for anything but plain arithmetic with a finite value, or for a bare number."""
    source = expression.translate(_SIGNS).strip()
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source if len(source) <= _LONGEST else "", mode="eval").body
        nodes = list(ast.walk(tree))
        plain = all(isinstance(node, _NODES) and type(getattr(node, "value", 0)) in (int, float) for node in nodes)
        if not plain or not any(isinstance(node, ast.BinOp | ast.Call) for node in nodes):
            return None
        value = float(SimpleEval(_OPERATORS, _FUNCTIONS, {"pi": math.pi, "e": math.e}).eval(source, ast.Expr(tree)))
    except (SyntaxError, ValueError, TypeError, ArithmeticError, RecursionError, MemoryError, InvalidExpression):
        return None
    return value if math.isfinite(value) else None


def comes_to(expression: str, label: str) -> bool:
    """Whether the label is the value, rounded to the label's own places."""
    value, digits = evaluate(expression), label.removesuffix("%")
    if value is None or not re.fullmatch(r"-?\d{1,40}(\.\d{1,40}|/[1-9]\d{0,40})?", digits, re.ASCII):
        return False
    stated, places = float(Fraction(digits)), len(digits.partition(".")[2])
    slack = 0 if "/" in digits else 0.5 * 10**-places
    values = (value, 100 * value) if label.endswith("%") else (value,)
    return any(abs(each - stated) <= slack + 1e-9 * abs(each) for each in values)
