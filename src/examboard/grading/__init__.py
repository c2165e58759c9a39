"""How the exam is sat and graded: one method a file, each prompt beside its parser."""
