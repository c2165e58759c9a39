"""The pipeline's stages. `graph` declares them, and each has a file that reads, calls and writes."""
