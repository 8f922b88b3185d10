"""Steering rules: a file each, with a twin of the same stem in wgsl/physics/rules/."""
