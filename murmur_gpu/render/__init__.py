"""Pictures of a flock: a dusk reed bed for starlings, and a rocky sea for boids."""

from murmur_gpu.render.bird import Bird, load_bird
from murmur_gpu.render.camera import Camera
from murmur_gpu.render.colouring import COLOUR_MODES
from murmur_gpu.render.flock import FlockBuffers
from murmur_gpu.render.landscape import GROUND_OBSERVER
from murmur_gpu.render.look import QUALITIES, Look
from murmur_gpu.render.renderer import Renderer

__all__ = [
    "COLOUR_MODES",
    "GROUND_OBSERVER",
    "QUALITIES",
    "Bird",
    "Camera",
    "FlockBuffers",
    "Look",
    "Renderer",
    "load_bird",
]
