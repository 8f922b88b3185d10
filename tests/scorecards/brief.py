"""A protocol that flies in a moment."""

from murmur_gpu.scorecards.protocol import FlockBatch, Protocol

BRIEF = Protocol(
    (FlockBatch(50, 2, turned=True), FlockBatch(70, 2)),
    relax=0.3,
    watch=1.1,
    snapshots=2,
    calm=0.05,
    turn_time=0.05,
    longest_crossing=0.2,
)
