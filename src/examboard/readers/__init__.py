"""Reading users' files: a parser for each format, then headers and the mapping of columns, giving plain rows."""
