"""The DVC stages, one file each: read, call the library, write. `pipeline/declarations.py` says what each may use."""
