"""The settings of how runs are paid for, spread and kept."""

from examboard.settings.model import Dollars
from examboard.settings.section import Section


class Running(Section):
    """Running"""

    accept_gaps: bool = False
    """Publish although some calls still failed after their retries. Those answers have no score"""
    budget: Dollars | None = None
    """US dollars that the project may [spend](calls.md#prices-and-the-budget), across stages and restarts"""
