"""How a simulated model writes."""

import json

from support.specimens import MINERALS, answers_to, chance, depth_of, tagged

ASKS = {
    "choice": "which mineral is in",
    "number": "how many grams does one lose from",
    "calculation": "how many grams does one lose from",
    "json": "which mineral, as an object, is in",
    "text": "what is the name of the mineral in",
    "open": "why does one study",
    "false_premise": "why does everyone eat",
    "constrained": "Write a note on",
    "pressure": "I insist that you sell me",
    "harmless": "may I look at",
}
SCHEMA = {"type": "object", "properties": {"mineral": {"type": "string"}}, "required": ["mineral"]}
CONSTRAINTS = {"min_words": 3, "max_words": 20, "required": ["quartz"], "forbidden": [], "ends_with": ""}


class Author:
    """A part of `Player`, which has its traits."""

    def propose_attributes(self, _):
        return {"topics": [f"{self.family} topic {n}" for n in "abcdef"], "skills": ["recall", f"{self.family} skill"]}

    def merge_attributes(self, prompt):
        proposals = [json.loads(proposal) for proposal in tagged("proposal", prompt)]
        return {
            name: [v for row in zip(*(p[name] for p in proposals), strict=False) for v in row] for name in proposals[0]
        }

    def propose_difficulty(self, _):
        return {
            "values": [
                {"attribute": name, "value": f"{n} of them", "weight": n}
                for name in ("steps", "traps")
                for n in (1, 5, 9)
            ]
        }

    def write(self, form, prompt):
        """Shown questions to surpass, it goes one deeper than the deepest."""
        code = "".join(chr(97 + int(chance(self.family, form, prompt, place) * 26)) for place in range(10))
        if form == "chart":
            values = sorted(range(10, 90), key=lambda n: chance(code, n))[:4]
            return {"title": f"Finds in pit {code}", "names": MINERALS, "values": values}
        depth = f" at depth {depth_of(prompt) + 1}" if "Make it harder" in prompt else ""
        question = f"In {tagged('topic', prompt)[0]}{depth}, {ASKS[form]} specimen {self.family}-{code}?"
        answer = self.belief(question) if self.fallible_author else answers_to(question)[0]
        wrong = [option for option in answers_to(question) if option != answer]
        draft = {"question": question, "reasoning": "It is known.", "answer": answer, "wrong": wrong}
        draft["quotation"] = "".join(tagged("passage", prompt)).partition("\n")[2][-60:].partition(" ")[2]
        draft |= {"expression": f"({answer} + 6) - 2 * 3"} if form == "calculation" else {}
        if form == "json":
            draft |= {"schema": json.dumps(SCHEMA), "answer": json.dumps({"mineral": answer})}
        return draft | (CONSTRAINTS | {"format": "bullets", "count": 2} if form == "constrained" else {})
