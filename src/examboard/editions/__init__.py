"""Releases and their lineage, through git and DVC."""
