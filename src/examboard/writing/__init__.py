"""How the exam is written: one method a file, each prompt beside its parser."""
