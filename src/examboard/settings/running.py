"""The settings of how runs are paid for, spread and kept."""

from examboard.settings.model import Dollars, Variable
from examboard.settings.paths import InputName, InputPath
from examboard.settings.section import Section, Text


class Running(Section):
    """Running"""

    accept_gaps: bool = False
    """Publish although some calls still failed after their retries. Those answers have no score"""
    budget: Dollars | None = None
    """US dollars that an edition may [spend](calls.md#prices-and-the-budget), across stages and restarts"""
    prompts: InputPath = InputName("prompts")
    """The folder of your own [prompts](pipeline.md#your-own-prompts)"""
    dask: Text | None = None
    """The address of a Dask scheduler, whose [workers](calls.md#more-than-one-machine) then make the calls"""
    push: bool = False
    """Push each released edition to the DVC remote"""
    webhook_env: Variable | None = None
    """The environment variable that holds an address to tell when a flow fails or a model drifts"""
