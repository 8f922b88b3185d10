"""Starts: where a fresh flock begins."""
