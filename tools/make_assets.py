"""Rebuild the models in assets/. Run it as `python tools/make_assets.py`."""

from assets import birds, plants, rocks
from murmur_gpu.core.resources import ASSETS


def main() -> None:
    models = {
        "starling": birds.bird(birds.STARLING),
        "starling_coarse": birds.bird(birds.STARLING, coarse=True),
        "falcon": birds.bird(birds.FALCON),
        "hawk": birds.bird(birds.HAWK),
        "reeds": plants.reeds(),
        "trees": plants.trees(),
        "shore": rocks.shore(),
        "sea_stack": rocks.sea_stack(),
    }
    for name, mesh in models.items():
        mesh.vertices = mesh.vertices[:, [1, 2, 0]]  # glTF has y up and z forward
        mesh.export(ASSETS / f"{name}.glb")
        print(f"{name}: {len(mesh.faces)} triangles")


if __name__ == "__main__":
    main()
