"""Tables in the formats that other tools and people read."""

from examboard.interop.destination import Destination, format_named
from examboard.interop.writers import write_table

__all__ = ["Destination", "format_named", "write_table"]
