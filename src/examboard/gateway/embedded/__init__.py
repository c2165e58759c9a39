"""Models that run on this computer, served by llama.cpp."""
