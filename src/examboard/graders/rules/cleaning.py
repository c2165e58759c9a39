"""Reduce a reply to the text a reader would see: no reasoning, no markup, one spelling of each character."""

import re
import sys
import unicodedata
from functools import cache

from examboard.gateway.reasoning import is_mention

_THINKING = "think|thinking|thought|reasoning|reflection|scratchpad|seed:think"
_THINKING_TAG = re.compile(
    rf"<(?P<slash>/?)(?:{_THINKING})>|[\[◁](?P<bracket>/?)think[\]▷]|<\|(?:begin|(?P<end>end))_of_thought\|>",
    re.IGNORECASE,
)
_FINAL_CHANNEL = re.compile(r"<\|channel\|>final<\|message\|>|assistantfinal")
_END_OF_TURN = re.compile(r"<\|(?:im_end|endoftext|eot_id|end|return)\|>|<end_of_turn>|</s>")

_SUPERSCRIPT = re.compile("[⁺⁻]?[⁰¹²³⁴-⁹]+")
_VULGAR_FRACTION = re.compile(r"(?<=\d)(?=[¼-¾⅐-⅞])")
_CIRCLED = re.compile("[①-⑳]")
_CHUNK = 2000  # Unicode normalisation is quadratic in a run of combining marks

_MARKUP = re.compile(
    r"\*\*+|__+|```[a-z]{0,10}(?=\n)|`+|</?(?:b|i|u|p|em|strong|code|span|div)>|<<[^<>\n]{1,100}>>"
    r"|<\|[a-z_]{1,30}\|>|~~[^~\n]{1,200}~~"
)
_ITALIC = re.compile(r"[*_](?<![\w*\\})][*_])([^\s*_](?:[^*_\n]{0,80}[^\s*_])?)[*_](?![\w*{])")
_PYTHON_POWER = re.compile(r"(?<![*\d.,])(\d{1,20})\*\*(?=\d{1,20}(?![\d.,]{0,20}\*\*))")
_BOLD = re.compile(r"\*\*([^*\n]{1,80})\*\*")

_LATEX_TEXT = re.compile(
    r"\\(?:text(?:bf|it|rm|normal|sf|tt)?|math(?:rm|bf|it|sf)|mbox|boldsymbol|bm|underline) ?"
    r"\{((?:[^{}]|\{[^{}]{0,40}\}){0,200})\}"
)
_LATEX_NOISE = re.compile(r"\\(?:left|right|[bB]igg?[lr]?|displaystyle|bf|rm)(?![a-zA-Z])|(?<!\\)\\!")
_LATEX_SPACE = re.compile(r"(?<!\\)\\(?:[,;: ]|q?quad)|(?<=[\d}])~")
_MATH_DELIMITER = re.compile(r"(?<!\\)\\[()\[\]]|\$\$")
_INLINE_MATH = re.compile(r"(?<!\\)\$((?:[^$\n\\]|\\.){1,300})\$(?!\d)")


def without_reasoning(reply: str) -> str:
    """Drop thinking, whether its tags are paired, unclosed or closing only, and all after the turn's end."""
    reply = _FINAL_CHANNEL.split(reply)[-1]
    if "<|channel|>analysis" in reply:
        return ""
    kept: list[str] = []
    start, thinking = 0, False
    for tag in _THINKING_TAG.finditer(reply):
        closes = bool(tag["slash"] or tag["bracket"] or tag["end"])
        if not thinking and is_mention(tag):
            continue
        if closes and not thinking:
            kept.clear()  # the chat template opened the block
        elif not thinking:
            kept.append(reply[start : tag.start()])
        start, thinking = tag.end(), not closes
    if not thinking:
        kept.append(reply[start:])
    return _END_OF_TURN.split("\n".join(kept), maxsplit=1)[0]


@cache
def _plain_characters() -> dict[int, str]:
    last_digit = min(sys.maxunicode, 0x1FBF9)
    table = {code: str(unicodedata.decimal(chr(code))) for code in range(128, last_digit) if chr(code).isdecimal()}
    for characters, plain in {
        "\u200b\u200c\u200d\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\u2066\u2067\u2068\u2069": "",
        "\ufeff\u00ad\u061c\ufe0f": "",
        "−‐‑‒–": "-",
        "‘’ʼ": "'",
        "⁄∕": "/",
        "٬": "'",
        "٫": "{.}",
        "٪": "%",
        "،": ",",
        "İ": "I",  # the one letter that lower-cases to two
    }.items():
        table.update(dict.fromkeys(map(ord, characters), plain))
    return table


def plain_characters(text: str) -> str:
    """ASCII digits, signs and letters for their full-width, Arabic, Indic and other forms."""
    text = text.replace("\r\n", "\n").replace("\t", " ")
    if text.isascii():
        return text
    text = _SUPERSCRIPT.sub(lambda power: f"^{{{power[0]}}}", text)
    text = _CIRCLED.sub(r"(\g<0>)", _VULGAR_FRACTION.sub(" ", text))
    text = text.replace("，", ", ") if not re.search(r"\d，\d{3}", text) else text
    chunks = (text[start : start + _CHUNK] for start in range(0, len(text), _CHUNK))
    return "".join(unicodedata.normalize("NFKC", chunk) for chunk in chunks).translate(_plain_characters())


def without_markup(text: str) -> str:
    """Drop markdown, HTML emphasis, calculator notes and struck-out text."""
    if "**" in text:
        text = _PYTHON_POWER.sub(r"\1^", text)
    return _ITALIC.sub(r"\1", _MARKUP.sub("", text))


def bold_parts(text: str) -> list[str]:
    return _BOLD.findall(text)


def without_latex_styling(text: str) -> str:
    """Drop the LaTeX that changes how something looks and not what it says."""
    if "$" in text:
        text = _INLINE_MATH.sub(r"\1", text.replace("$$", " "))
    if "\\" in text:
        for _ in range(2):
            text = _LATEX_TEXT.sub(r"\1", text)
        text = _LATEX_SPACE.sub(" ", _LATEX_NOISE.sub("", _MATH_DELIMITER.sub("", text)))
        text = re.sub(r"\\[dtc]frac", r"\\frac", text).replace("\\%", "%").replace("\\$", "$")
    return " ".join(text.split())


def plain(text: str) -> str:
    """A label, an option or an answer, cleaned as a reply is."""
    return without_latex_styling(without_markup(plain_characters(text)))
