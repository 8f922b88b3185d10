"""How far apart two fish swim. `murmur view`, `run` and `sweep` take the same scene file."""

from pathlib import Path

import murmur_gpu as mg

deaf = {"partner.attraction": 0, "partner.alignment": 0}
sim = mg.Simulation(Path(__file__).with_suffix(".toml"), birds=2, replicas=[{}, deaf] * 16)
gaps = sim.series(1500, 100, ["nearest_distance"])["nearest_distance"][5:]
print(f"{gaps[:, ::2].mean():.3f} m apart, and {gaps[:, 1::2].mean():.3f} m if they ignore each other")
