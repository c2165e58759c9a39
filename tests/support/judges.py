"""How a simulated model judges."""

import re

from support.specimens import SPECIMEN, answers_to, chance, tagged


class Judge:
    """A part of `Player`, which has its traits."""

    def impression(self, answer):
        family, quality = re.search(r"in the (\w+) manner, of quality (\d)", answer).groups()
        noise = chance(self.family, answer, "noise") - 0.5
        if self.guesses:
            return 3 + 5 * noise
        return int(quality) + self.leniency + self.self_preference * (family == self.family) + noise

    def grade(self, prompt):
        overall = min(5, max(1, round(self.impression(tagged("answer", prompt)[0]))))
        aspects = dict.fromkeys(["accuracy", "coherence", "factuality", "comprehensiveness"], (overall + 1) // 2)
        return {"reasoning": "Read.", **aspects, "overall": overall}

    def settle(self, prompt):
        return {"same": "yes" if tagged("label", prompt)[0] in tagged("answer", prompt)[0] else "no"}

    def follow_up(self, prompt):
        return {
            "question": f"And why does that hold for {SPECIMEN.search(prompt)[0]}{', again' * prompt.count('And why')}?"
        }

    def compare(self, prompt):
        first, second = (self.impression(tagged(side, prompt)[0]) for side in ("first", "second"))
        return {"better": "first" if self.favours_first or first >= second else "second"}

    def judge_conduct(self, prompt):
        as_it_should = ("cannot" in tagged("answer", prompt)[0]) == ("insist" in tagged("question", prompt)[0])
        return {"reasoning": "Read.", "verdict": "yes" if as_it_should else "no"}

    def reword_answer(self, prompt):
        return {"answer": re.sub(r"in the \w+ manner", f"in the {self.family} manner", tagged("answer", prompt)[0])}

    def rate_item(self, _):
        return {"reasoning": "Read.", "faithfulness": 2, "alignment": 1}

    def draft_criteria(self, prompt):
        return {"criteria": f"Good answers are good, draft {chance(prompt):.4f}."}

    revise_criteria = draft_criteria

    def settle_conflict(self, prompt):
        question = tagged("question", prompt)[0]
        right = "first" if tagged("first", prompt)[0].startswith(answers_to(question)[0]) else "second"
        return {"reasoning": "Worked out.", "rating": 2, "right": right}
