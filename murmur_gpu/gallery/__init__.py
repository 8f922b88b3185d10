"""Published results, flown again and held to bands. Each entry has a file.

For example:

    result = run_gallery("swarmalator", quick=True)
    result.passed, result.table, result.figure("swarmalator")
    result.write("gallery")
"""

from murmur_gpu.gallery.registry import ENTRIES, run_gallery
from murmur_gpu.gallery.result import GalleryResult

__all__ = ["ENTRIES", "GalleryResult", "run_gallery"]
