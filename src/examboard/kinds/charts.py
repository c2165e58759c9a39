"""Items about a chart: a model writes the data, and code draws the chart, asks the question and computes the label."""

import base64
from collections.abc import Mapping
from dataclasses import replace
from string import ascii_uppercase

from examboard.hashing import digest, pick, shuffled
from examboard.kinds.form import Draft, Form, texts, translated
from examboard.prompting import read_text, several, text
from examboard.records import Item
from examboard.settings.schema import Settings
from examboard.vocabulary import Capability, Reason

_FEWEST, _MOST, _LONGEST_NAME, _LARGEST = 4, 8, 30, 10**6
_WORDINGS = {
    "en": {
        "second": 'In the chart "{title}", which has the second highest value?',
        "difference": 'In the chart "{title}", by how much does the value for "{0}" exceed that for "{1}"?',
        "sum": 'In the chart "{title}", what do the values for "{0}" and "{1}" add up to?',
        "above": 'In the chart "{title}", how many values are higher than that for "{1}"?',
    },
    "de": {
        "second": 'Was hat im Diagramm "{title}" den zweithöchsten Wert?',
        "difference": 'Um wie viel liegt im Diagramm "{title}" der Wert für "{0}" über dem für "{1}"?',
        "sum": 'Was ergeben im Diagramm "{title}" die Werte für "{0}" und "{1}" zusammen?',
        "above": 'Wie viele Werte sind im Diagramm "{title}" höher als der für "{1}"?',
    },
}


def ask_about(title: str, data: Mapping[str, int], item: Item, language: str) -> Item:
    """Give the item a question about the data, whose values are all different, and its label."""
    wording, task = translated(_WORDINGS, language), pick(_WORDINGS["en"], "task", item.item_id)
    higher, lower = sorted(shuffled(data, "pair", item.item_id)[:2], key=lambda name: -data[name])
    item = replace(item, question=wording[task].format(higher, lower, title=title))
    if task == "second":
        choices = shuffled(data, "choices", item.item_id)
        label = ascii_uppercase[choices.index(sorted(data, key=data.__getitem__)[-2])]
        return replace(item, kind="choice", choices=tuple(choices), label=label)
    numbers = {
        "difference": data[higher] - data[lower],
        "sum": data[higher] + data[lower],
        "above": sum(value > data[lower] for value in data.values()),
    }
    return replace(item, label=str(numbers[task]))


def _draw(title: str, data: Mapping[str, int], style: str) -> str:
    """Draw the chart as a PNG data URL. The names go in as data, where none is read as an expression."""
    import vl_convert

    names = {"field": "name", "type": "nominal", "sort": None, "title": None, "axis": {"labelLimit": 300}}
    values = {"field": "value", "type": "quantitative", "title": None}
    figures = {"type": "text", "align": "left", "dx": 8, "fontSize": 12}
    chart = {
        "title": title,
        "width": 320,
        "height": {"step": 28},
        "data": {"values": [{"name": name, "value": value} for name, value in data.items()]},
        "encoding": {"y": names, "x": values},
        "layer": [{"mark": style}, {"mark": figures, "encoding": {"text": {"field": "value", "format": "d"}}}],
    }
    return f"data:image/png;base64,{base64.b64encode(vl_convert.vegalite_to_png(chart, allowed_base_urls=[])).decode()}"


def _with_chart(draft: Draft, item: Item, settings: Settings) -> Item | Reason:
    title, names, figures = read_text(draft.get("title")) or "", texts(draft.get("names")), texts(draft.get("values"))
    whole = [int(each) for each in (f.removesuffix(".0") for f in figures) if each.isdecimal() and len(each) < 10]
    distinct = len({name.casefold() for name in names}) == len(set(whole)) == len(whole) == len(figures) == len(names)
    fits = 0 < len(title) <= 3 * _LONGEST_NAME and all(len(name) <= _LONGEST_NAME for name in names)
    if not (distinct and fits and _FEWEST <= len(names) <= _MOST and max(whole) <= _LARGEST):
        return Reason.BAD_CHART
    data = dict(zip(names, whole, strict=True))
    item = replace(item, item_id=digest(item.item_id, title, data)[:12])
    image = _draw(title, data, pick(("bar", "circle"), "style", item.item_id))
    return replace(ask_about(title, data, item, settings.language), image=image)


CHART = Form(
    "chart",
    "number",
    "Give no question, but the data for a chart that one will be asked about: a short title, six names of a word "
    "or two, and a whole number for each, all different. Invent the numbers, so that nobody can know them.",
    {"title": text(), "names": several(text(), 6), "values": several({"type": "integer"}, 6)},
    _with_chart,
    Capability.MULTIMODAL,
)
