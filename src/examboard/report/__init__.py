"""Present results: the HTML report, and text for the terminal."""
