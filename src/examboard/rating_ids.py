"""How a person's rating is tied to an answer, and which of its two uses it has."""

from examboard.hashing import digest

# Ratings either calibrate the rubric, or are a random sample from which the person's own scores are estimated.
RUBRIC, RANDOM = "rubric", "random"
# A spreadsheet's cell holds little more.
LONGEST_RATED = 30_000


def answer_id(question: str, reply: str) -> str:
    """A hash of the two texts. Spacing and control characters do not count, since spreadsheets change them."""
    texts = ("".join(filter(str.isprintable, "".join(text[:LONGEST_RATED].split()))) for text in (question, reply))
    return f"answer-{digest(*texts)[:12]}"


def split_of(item_id: str) -> str:
    """RUBRIC or RANDOM. The item alone decides, so that the rubric never meets a question of the random part."""
    return RANDOM if int(digest("part", item_id)[0], 16) % 2 else RUBRIC
