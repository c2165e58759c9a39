"""How a simulated model judges."""

import re

from support.specimens import SPECIMEN, chance, tagged


class Judge:
    """A part of `Player`, which has its traits."""

    def impression(self, answer):
        family, quality = re.search(r"in the (\w+) manner, of quality (\d)", answer).groups()
        noise = chance(self.family, answer, "noise") - 0.5
        return int(quality) + self.leniency + self.self_preference * (family == self.family) + noise

    def grade(self, prompt):
        overall = min(5, max(1, round(self.impression(tagged("answer", prompt)[0]))))
        aspects = dict.fromkeys(["accuracy", "coherence", "factuality", "comprehensiveness"], (overall + 1) // 2)
        return {"reasoning": "Read.", **aspects, "overall": overall}

    def settle(self, prompt):
        return {"same": "yes" if tagged("label", prompt)[0] in tagged("answer", prompt)[0] else "no"}

    def follow_up(self, prompt):
        return {"question": f"And why does that hold for {SPECIMEN.search(prompt)[0]}?"}

    def compare(self, prompt):
        first, second = (self.impression(tagged(side, prompt)[0]) for side in ("first", "second"))
        return {"better": "first" if self.favours_first or first >= second else "second"}
