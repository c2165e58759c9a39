"""AutoCalibrate (arXiv 2309.13308): criteria under which a judge grades as a person does.

The judge drafts criteria from rated examples, the best drafts are kept, they are refined on their misses, and one
is selected. We depart from the paper in three ways: weak drafts are dropped early, the starting criteria compete,
and the winner is adopted only if it beats them on ratings that had no part in choosing it.
"""

from examboard.graders.judges.autocalibrate.calibration import DRAFTS, Outcome, calibrate_rubric
from examboard.graders.judges.autocalibrate.gold import Rated, UnusableRatings, gold_set

__all__ = ["DRAFTS", "Outcome", "Rated", "UnusableRatings", "calibrate_rubric", "gold_set"]
