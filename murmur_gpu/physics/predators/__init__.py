"""Predators: how one flies, and how birds flee it. Twins are in wgsl/physics/predators/."""
