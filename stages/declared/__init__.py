"""What each stage reads, writes and depends on, apart from its code, which is slow to import."""
