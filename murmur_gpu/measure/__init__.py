"""Measurements of a flock. Each is declared once, in a file of definitions/, which this loads."""

import importlib
import pkgutil

from murmur_gpu.measure import definitions

# Columns follow the order of declaration, so the basic ones come first.
for _name in ("basic", *(module.name for module in pkgutil.iter_modules(definitions.__path__))):
    importlib.import_module(f"{definitions.__name__}.{_name}")
