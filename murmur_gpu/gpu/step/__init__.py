"""The step's memory, generated WGSL and passes."""
