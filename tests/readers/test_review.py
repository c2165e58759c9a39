"""Review sheets, as people fill them in."""

import pytest

from examboard.errors import InputError
from examboard.readers.review import Correction, read_sheet_ratings
from examboard.records import Item
from examboard.writing.corrections import corrected_label


def ratings(folder, cells):
    header = "item_id,answer_id,question,answer,overall (1 to 5),Overall"
    (folder / "sheet-1.csv").write_text(f"{header}\nitem-1,answer-1,Why?,Because.,{cells}\n")
    return [each.rating for each in read_sheet_ratings(folder, {"overall": (1, 5)})]


@pytest.mark.parametrize("cells", ["4,", ",4"])
def test_ratings_count_in_a_column_that_the_person_added(tmp_path, cells):
    assert ratings(tmp_path, cells) == [4]


def test_two_columns_of_ratings_are_refused(tmp_path):
    with pytest.raises(InputError, match="both hold ratings"):
        ratings(tmp_path, "4,2")


@pytest.mark.parametrize(
    ("said", "label"), [("OK", "iron"), ("ok.", "iron"), ("ｏｋ", "iron"), ("Invalid!", None), ("tin", "tin")]
)
def test_a_keyword_never_becomes_the_label(said, label):
    item = Item("1", "text", "Which metal rusts?", (), "iron", "", "", 0, 0)
    assert corrected_label(item, Correction(said, "row 2"), "en") == label
