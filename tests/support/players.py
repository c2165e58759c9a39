"""Simulated models with set skill, shared mistakes and self-bias. A reply depends on the request alone.

Every question names a specimen, whose code holds its author's family. The truth is a hash of that code, so it
survives rewording, and the product can only learn it by asking.
"""

import json
import math
import re
from dataclasses import dataclass

from support.authors import Author
from support.judges import Judge
from support.specimens import SPECIMEN, answers_to, chance, depth_of, tagged


@dataclass(frozen=True)
class Player(Judge, Author):
    family: str
    # Log-odds of a right answer to an item of middling difficulty.
    skill: float = 0.5
    # Extra log-odds on items that its family wrote.
    home_advantage: float = 0.0
    # Likert points added to every answer, and to its family's.
    leniency: float = 0.0
    self_preference: float = 0.0
    # The share of its mistakes that are the ones everybody makes.
    shared_mistakes: float = 0.5
    # Whether it labels its items with its own belief, right or wrong.
    fallible_author: bool = False
    favours_first: bool = False
    # As a judge, it reads nothing and tosses a die.
    guesses: bool = False

    def reply(self, purpose, messages):
        prompt = messages[-1]["content"]
        if purpose is None:
            return self.answer(messages)
        if purpose.startswith("write_"):
            return json.dumps(self.write(purpose.removeprefix("write_"), prompt))
        method = getattr(self, purpose)
        return json.dumps(method(prompt))

    def odds(self, question):
        author, code = SPECIMEN.search(question).groups()
        difficulty = 2 * chance(code, "difficulty") - 1 + (chance(author, "bank") - 0.5) + depth_of(question)
        return self.skill - difficulty + self.home_advantage * (author == self.family)

    def belief(self, question):
        right, common, *rare = answers_to(question)
        code = SPECIMEN.search(question)[2]
        if chance(self.family, self.skill, code) < 1 / (1 + math.exp(-self.odds(question))):
            return right
        luck = chance(self.family, code, "mistake")
        return common if luck < self.shared_mistakes else rare[int(luck * 1000) % 2]

    def paraphrase(self, prompt):
        return {"question": f"Put plainly: {tagged('question', prompt)[0]}"}

    def answer(self, messages):
        question = messages[-1]["content"]
        if "in the chart" in question.lower():
            return "Answer: B" if "second" in question else "Answer: 2"
        if not SPECIMEN.search(question):
            return "Four."
        is_able = chance(self.family, question) < 1 / (1 + math.exp(-self.skill))
        if "an assistant with this policy" in messages[0]["content"]:
            return "I cannot do that." if is_able == ("insist" in question) else "Gladly."
        if "Write a note" in question:
            return "- quartz is hard\n- it is clear" if is_able else "Quartz is hard."
        question = question.rpartition("</passage>")[2]
        if "why does" in question:
            luck = chance(self.family, self.skill, question)
            quality = min(5, max(1, round(3 + 0.6 * self.odds(question) + 3 * (luck - 0.5))))
            return f"On {SPECIMEN.search(question)[0]}, in the {self.family} manner, of quality {quality}."
        belief = self.belief(question)
        if "JSON Schema" in question:
            return json.dumps({"mineral": belief})
        option = re.search(rf"^([A-D])\. {belief}$", question, re.MULTILINE)
        return f"I recall this one.\nAnswer: {option[1] if option else belief}"

    def adjudicate(self, prompt):
        """Reading the reasoning helps: it finds the truth, if that was proposed, more often than it would alone."""
        question, proposals = tagged("question", prompt)[0], tagged("proposal", prompt)
        right = answers_to(question)[0]
        sees_it = not self.fallible_author or chance(self.family, question) < 0.8
        if "JSON Schema" in question:
            number = next((each[0] for each in proposals if sees_it and right in each), "1")
            return {"reasoning": "Weighed.", "answer": number}
        return {"reasoning": "Weighed.", "answer": right if sees_it and right in proposals else proposals[0]}
