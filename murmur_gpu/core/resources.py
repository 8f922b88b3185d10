"""Where the shaders and models are: inside the package when installed, beside it in a checkout."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
_ROOT = PACKAGE if (PACKAGE / "wgsl").is_dir() else PACKAGE.parent

WGSL = _ROOT / "wgsl"
ASSETS = _ROOT / "assets"
