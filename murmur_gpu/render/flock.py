"""What the renderer needs from a simulation."""

from dataclasses import dataclass

import wgpu

from murmur_gpu.gpu.runtime.kernel import Resources
from murmur_gpu.gpu.runtime.shader import Provided


@dataclass(frozen=True)
class FlockBuffers:
    """`provided` resolves what pose_birds.wgsl imports of the flock, and `resources` fills it.

    Together they may take four storage buffers. `labels` holds a u32 for each id: the neighbour count or the
    cluster, whichever the colour mode shows.
    """

    birds: int
    provided: Provided
    resources: Resources
    labels: wgpu.GPUBuffer | None = None
