"""Running WGSL through wgpu. Nothing here knows of birds."""
