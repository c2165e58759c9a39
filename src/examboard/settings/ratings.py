"""The settings of how a person's corrections and ratings are used."""

from examboard.settings.section import Section


class Ratings(Section):
    """A person's ratings"""
