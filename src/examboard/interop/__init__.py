"""Tables in the formats that other tools and people read."""

from examboard.interop.destination import Destination, format_named
from examboard.interop.writers import with_fixed_types, write_blocks, write_table

__all__ = ["Destination", "format_named", "with_fixed_types", "write_blocks", "write_table"]
