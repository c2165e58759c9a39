"""Recognise mathematical expressions, and decide which are small enough to be compared by meaning.

math-verify's own limit is an alarm signal, which works only on the main thread and makes a grade depend on
the machine's load. Here an expression that could be costly is never parsed: it equals only its own text.
"""

import math
import re

from examboard.graders.rules.algebra import equivalent

LONGEST_EXPRESSION = 200
DEEPEST_NESTING = 5
LARGEST_POWER = 2000

_FUNCTIONS = "sqrt|arcsin|arccos|arctan|sinh|cosh|tanh|sin|cos|tan|cot|sec|csc|log|ln|exp|pi"
_COMMANDS = re.compile(
    rf"{_FUNCTIONS}|frac|d?binom|cdot|times|div|pm|infty|cup|in|[lg]eq?|neq?|lt|gt|[lr]floor|[lr]ceil|emptyset"
    "|begin|end|mathbb|alpha|beta|theta|lambda|mu|sigma|phi|omega|rho|tau|delta|epsilon"
)
_SYMBOLS = str.maketrans(
    {"π": r"\pi ", "∞": r"\infty ", "×": r"\times ", "·": r"\cdot ", "÷": r"\div ", "±": r"\pm "}
    | {"≤": r"\le ", "≥": r"\ge ", "≠": r"\ne ", "∪": r"\cup ", "∈": r"\in ", "θ": r"\theta ", "√": r"\sqrt"}
    | {"°": "", "$": ""}
)
_NAMED_THING = re.compile(rf"\\(?:begin|end)\{{\w+\}}|\\[a-zA-Z]+|(?<![a-z])(?:{_FUNCTIONS})(?![a-z]{{2}})")
_MATHEMATICAL_CHARACTERS = re.compile(r"[a-zA-Z\d\s\\{}()\[\]^_+\-*/=<>|!.,&:%]+")
_WORD = re.compile(r"[a-zA-Z]{4}|\b(?:not|and|or|is|of|the|but|so|it|if|to|for|per)\b")
_SHORT_WORD = re.compile(r"(?:^| )[a-zA-Z]{2,3} [\w(]|\w [a-zA-Z]{2,3}$")
_UNFINISHED = re.compile(r"[-+*/=^,] ?$")
_OPERATION = re.compile(r"[\^+*/=<>]|\d[a-z!_]|\w ?- ?\w|^-[a-z]$|[(\[{].*,|\d:\d|\d,\d+,\d|^\|")
_GROUP = r"\((?:[^()]|\([^()]*\))*\)"
_ARGUMENT = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_EXPONENT = re.compile(rf"(?P<base>[)}}\]|!]?) ?\^ ?(?P<power>{_ARGUMENT}|-?[\d.]+|\\?[a-zA-Z]+)(?P<next> ?[\^!])?")
_SMALL = r"[a-z\d]{1,3}(?:[-+][a-z\d]{1,2})?"
_SMALL_COUNTING = re.compile(rf"(?<![\w.^])(?:\w{{1,3}}|\({_SMALL}\))!(?!!)|binom\{{{_SMALL}\}}\{{{_SMALL}\}}")


def is_expression(text: str) -> bool:
    """Whether the text is mathematics rather than words."""
    text = text.translate(_SYMBOLS)
    rest, names = _NAMED_THING.subn(" ", text)
    if not _MATHEMATICAL_CHARACTERS.fullmatch(rest) or _WORD.search(rest) or _UNFINISHED.search(text):
        return False
    return bool(names or (_OPERATION.search(text) and not _SHORT_WORD.search(text)))


def tidy(text: str) -> str:
    """One LaTeX spelling for plain-text and Unicode mathematics."""
    text = text.translate(_SYMBOLS).replace("**", "^").replace("<=", r"\le ").replace(">=", r"\ge ")
    text = re.sub(rf"(?<![a-zA-Z\\])({_FUNCTIONS})(?![a-zA-Z])", r"\\\1", text)
    text = re.sub(rf"(\\sqrt|\^) ?({_GROUP})", lambda found: f"{found[1]}{{{found[2][1:-1]}}}", text)
    text = re.sub(r"(\\sqrt|\^) ?(-?\d+(?:\.\d+)?|[a-zA-Z])", r"\1{\2}", text)
    text = re.sub(r"(\\frac(?:\{\w+\})?) ?(\d)", r"\1{\2}", re.sub(r"\\frac ?(\d)", r"\\frac{\1}", text))
    text = re.sub(r"(\\[a-zA-Z]+ (?=[a-zA-Z])|\d (?=\d))| ", r"\1", " ".join(text.split()))
    return text.replace(",", ", ").rstrip(". ")


def is_list(text: str) -> bool:
    """Whether the text has several values outside any bracket, as the roots of an equation do."""
    outside = re.sub(r"[(\[].*[)\]]", "", text)
    return bool(re.search(r", |,(?!\d{3})|\\pm|±| or | and ", outside))


def same_expression(first: str, second: str) -> bool:
    """Whether two expressions have the same tidied text or, if both are cheap to parse, the same meaning."""
    first, second = (tidy(re.sub(r",? (?:or|and) ", ", ", text)) for text in (first, second))
    if first == second:
        return True
    if not (_is_cheap(first) and _is_cheap(second)) or _is_set(first) != _is_set(second):
        return False
    return equivalent(*sorted((first, second)))


def _is_cheap(text: str) -> bool:
    """Whether parsing is sure to be quick. The text decides, as the parser itself evaluates sets and binomials."""
    if len(text) > LONGEST_EXPRESSION or re.search(r"\d[eE][-+]?\d{3}|\d_|\|.*\|.*\|.*\|.*\||[-+]{3}", text):
        return False
    commands = re.findall(r"\\([a-zA-Z]+)", text.replace("\\\\", " "))
    if not all(map(_COMMANDS.fullmatch, commands)) or "vmatrix" in text.lower():
        return False
    if re.search("!|binom", _SMALL_COUNTING.sub("", text)) or commands.count("pm") > 2:
        return False
    functions = [name for name in commands if name not in {"sqrt", "pi"} and re.fullmatch(_FUNCTIONS, name)]
    if len(functions) > 4 or ("matrix" in text and re.search(r"matrix\}[)}\]]*\^", text)):
        return False
    return _depth(text) <= DEEPEST_NESTING and _compound_power(text) <= LARGEST_POWER


def _depth(text: str) -> int:
    depth = deepest = 0
    for bracket in re.findall(r"[(){}\[\]]|[lr](?:floor|ceil)", text):
        depth = depth + 1 if bracket[0] in "({[l" else max(0, depth - 1)
        deepest = max(deepest, depth)
    return deepest


def _compound_power(text: str) -> float:
    """An upper bound on the power that anything is raised to. Powers of groups may multiply."""
    largest, compounded = 1, 1
    exponents = list(_EXPONENT.finditer(text))
    if len(exponents) != text.count("^") or any(each["next"] or "!" in each["power"] for each in exponents):
        return math.inf
    for exponent in exponents:
        power = math.prod(max(1, int(digits)) for digits in re.findall(r"\d+", exponent["power"]))
        if re.search(r"binom|exp|sinh|cosh|\.0", exponent["power"]):
            return math.inf
        if exponent["base"]:
            compounded *= power
        else:
            largest = max(largest, power)
    return largest * compounded


def _is_set(text: str) -> bool:
    """Whether the text is a set or a list. math-verify would take the point (1, 2) for the set {1, 2}."""
    return text.startswith(("\\{", "{")) or is_list(text)
