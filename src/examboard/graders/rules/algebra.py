"""Compare small LaTeX expressions by meaning, with math-verify, its parser and SymPy. All load on first use."""

import re
import threading
from fractions import Fraction
from functools import lru_cache
from typing import Any

from examboard.graders.rules.numerals import is_rounding

_LARGEST_MAGNITUDE = 300  # decimal digits, either side of the point
_PRECISION = 2 * _LARGEST_MAGNITUDE + 100
_MAX_SYMBOLIC_NODES = 40

# The parser's prediction cache and mpmath's precision are shared between threads.
_LIBRARY_LOCK = threading.Lock()


@lru_cache(maxsize=4096)
def equivalent(first: str, second: str) -> bool:
    """Whether two LaTeX expressions mean the same. One that cannot be parsed equals nothing."""
    with _LIBRARY_LOCK:
        return _equivalent(first, second)


def _equivalent(first: str, second: str) -> bool:
    import sympy
    from math_verify.grader import sympy_expr_eq

    try:
        one, two = _parsed(first), _parsed(second)
        one, two = _assigned_value(one, two), _assigned_value(two, one)
        if all(isinstance(each, sympy.Expr) and not each.is_Matrix for each in (one, two)):
            return _same_value(one, two)
        if all(getattr(each, "is_Equality", False) for each in (one, two)):
            return _same_equation(one, two)
        if not (_is_simple(one) and _is_simple(two)):
            return False
        return all(
            sympy_expr_eq(gold, answer, 12, 30, allow_set_relation_comp=True)
            for gold, answer in ((one, two), (two, one))
        )
    except Exception:  # the parser raises bare Exception for text it cannot read
        return False


@lru_cache(maxsize=4096)
def _parsed(text: str) -> Any:
    from latex2sympy2_extended import NormalizationConfig, latex2sympy

    text = re.sub(r"^\{([^{}]*,[^{}]*)\}$", r"\\{\1\\}", text)
    return latex2sympy(text, normalization_config=NormalizationConfig(malformed_operators=True, boxed="none"))


def _assigned_value(expression: Any, other: Any) -> Any:
    """The 2 of `x = 2`, unless the other side is a relation too."""
    is_assignment = getattr(expression, "is_Equality", False) and expression.lhs.is_Symbol
    return expression.rhs if is_assignment and not getattr(other, "is_Relational", False) else expression


def _is_simple(expression: Any) -> bool:
    """Whether SymPy may simplify or solve it: linear, with constants of ordinary size."""
    import sympy

    nodes = list(sympy.preorder_traversal(sympy.Tuple(*expression) if expression.is_Matrix else expression))
    for node in nodes:
        if isinstance(node, sympy.Pow | sympy.Function):
            if node.free_symbols:
                return False
            _value(node, {})
        elif node.is_Mul and sum(bool(factor.free_symbols) for factor in node.args) > 1:
            return False
    return len(nodes) <= _MAX_SYMBOLIC_NODES


def _sample_points(*expressions: Any) -> list[dict[Any, Any]]:
    """Fixed, unremarkable values for the variables. The last point is negative, to tell x from |x|."""
    import sympy

    symbols = sorted(set().union(*(each.free_symbols for each in expressions)), key=str)
    if not symbols:
        return [{}]
    points = []
    for first, denominator in ((5, 7), (6, 19), (7, -13)):
        point = {each: sympy.Rational(sympy.prime(first + 3 * n), denominator) for n, each in enumerate(symbols)}
        points.append(point | {each: sympy.I for each in symbols if str(each) == "i"})
    return points


def _is_close(one: Any, two: Any) -> bool:
    return bool(one == two or abs(one - two) * 10 ** (_LARGEST_MAGNITUDE + 50) < 1)


def _same_value(one: Any, two: Any) -> bool:
    """Compare at sample points. Unlike simplification, this takes time in proportion to the size."""
    for index, point in enumerate(_sample_points(one, two)):
        first, second = _value(one, point), _value(two, point)
        outside_domain = index == 2 and not (first.is_real and second.is_real)
        if not outside_domain and not _is_close(first, second):
            return not point and (_rounds(one, second) or _rounds(two, first))
    return True


def _same_equation(one: Any, two: Any) -> bool:
    """Whether one equation is the other, rearranged or multiplied by a constant."""
    points = _sample_points(one, two)
    gaps = [[_value(each.lhs, point) - _value(each.rhs, point) for each in (one, two)] for point in points]
    if len(gaps) == 1 or any(_is_close(gap, 0) for gap in gaps[0]):
        return _same_value(one.lhs, two.lhs) and _same_value(one.rhs, two.rhs)
    return all(_is_close((first * gaps[0][1]).expand(), (second * gaps[0][0]).expand()) for first, second in gaps)


def _rounds(written: Any, exact: Any) -> bool:
    """Whether a written decimal is an acceptable rounding of an exact value."""
    if not (written.is_Float and exact.is_real):
        return False
    value = Fraction(str(exact.evalf(40)))
    return is_rounding(Fraction(str(written)), value, endless=value.denominator > 10**20)


def _value(node: Any, point: dict[Any, Any]) -> Any:
    """Evaluate from the leaves up, and stop at the first part that is too large or too small."""
    import sympy

    if node.is_Atom:
        exact = sympy.Rational(str(node)) if node.is_Float else point.get(node, node)
        return exact.evalf(_PRECISION)
    arguments = [_value(argument, point) for argument in node.args]
    if node.is_Pow and node.exp.is_Integer:
        arguments[1] = node.exp
    value = node.func(*arguments).evalf(_PRECISION).expand()
    if not value.is_number or (value.is_finite and abs(value) > 10**_LARGEST_MAGNITUDE):
        raise OverflowError
    if node.is_Pow and value != 0 and abs(value) * 10**_LARGEST_MAGNITUDE < 1 < abs(arguments[0]) * 10**100:
        raise OverflowError
    return value
