"""Real animals' tracks, which are not part of the project."""

import os

import pytest

REAL = os.environ.get("MURMUR_TRACKS")
needs_real_tracks = pytest.mark.skipif(not REAL, reason="MURMUR_TRACKS names no folder of real tracks")
