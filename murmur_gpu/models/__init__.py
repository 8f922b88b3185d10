"""Models, which are pieces put together, and the scenes and presets that name them."""
