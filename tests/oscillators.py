"""A model of a user's own, which uses every part of the contract: oscillators that drift and are jostled."""

from dataclasses import dataclass

import numpy as np

import murmur_gpu as mg
from murmur_gpu.rules import (
    OWN_STREAM,
    Clock,
    Field,
    Motion,
    Neighbourhood,
    Placement,
    Rule,
    Space,
    Start,
    parameter,
    random_direction,
    random_normals,
    random_uniform,
    scaled,
)


@dataclass(frozen=True)
class Coupling(Rule):
    """Phases relax towards the neighbours', more so within a group, and birds of like phase attract."""

    section = "coupling"
    fields = {"phase": Field(0.0, "rad", "of the oscillator"), "friends": 0.0}
    wgsl = """
    struct Sums { pull: vec3f, lead: f32, ids: f32 }

    fn pair(p: Params, me: Bird, other: Neighbour) -> Sums {
        let lead = other.phase - me.phase;
        let heed = select(p.strangers, 1.0, other.group == me.group);
        return Sums(other.offset * cos_sin(lead).x, heed * lead, f32(other.id));
    }
    fn steer(p: Params, me: Bird, total: Sums) -> vec3f { return p.pull * total.pull / world.birds; }
    fn phase(p: Params, me: Bird, total: Sums) -> f32 {
        return me.phase + world.dt * (p.frequency + p.rate * total.lead / world.birds);
    }
    fn friends(p: Params, me: Bird, total: Sums) -> f32 { return total.ids; }
    """

    pull: float = 1.0
    rate: float = parameter(1.0, "1/s", limits=(0, 10))
    frequency: float = 0.0
    strangers: float = 1.0

    def pair(self, me, other):
        lead = other.phase - me.phase
        heed = np.where(other.group == me.group, 1.0, self.strangers)
        return {"pull": scaled(other.offset, np.cos(lead)), "lead": heed * lead, "ids": other.id}

    def steer(self, me, total):
        return self.pull * total["pull"] / me.world.birds

    def phase(self, me, total):
        return me.phase + me.world.dt * (self.frequency + self.rate * total["lead"] / me.world.birds)

    def friends(self, me, total):
        return total["ids"]


@dataclass(frozen=True)
class Drift(Motion):
    """The steering is the velocity, with Brownian motion on top."""

    fields = {"travel": Field((0, 0, 0), "m", "from the start, unwrapped")}
    wgsl = """
    fn fly(p: Params, me: Bird, steering: vec3f) -> Move {
        let jolt = sqrt(2.0 * p.diffusion / world.dt) * random_normals(me.key, world.step, OWN_STREAM, DIM);
        return at_velocity(me, p.mobility * steering + jolt);
    }
    fn travel(p: Params, me: Bird, steering: vec3f, moved: Move) -> vec3f {
        return me.travel + moved.displacement;
    }
    """

    mobility: float = 1.0
    diffusion: float = parameter(0.0, "m²/s", limits=(0, 10))

    def fly(self, me, steering):
        world = me.world
        jolt = np.sqrt(2 * self.diffusion / world.dt) * random_normals(
            me.key, world.step, OWN_STREAM, world.space.dim
        )
        return me.at_velocity(self.mobility * steering + jolt)

    def travel(self, me, steering, moved):
        return me.travel + moved.displacement


@dataclass(frozen=True)
class Ring(Start):
    """On a sphere, which is twice as large for the second group, with random phases."""

    fields = {"phase": 0.0}
    wgsl = """
    fn place(p: Params, me: Bird) -> Placement {
        let outward = random_direction(me.key, 0u, 0u, DIM);
        return Placement(outward * p.radius * f32(me.group + 1u), outward, me.speed);
    }
    fn phase(p: Params, me: Bird) -> f32 { return random_uniform(me.key, 0u, 2u) + 0.1 * me.position.x; }
    """

    radius: float = 1.0

    def place(self, me):
        outward = random_direction(me.key, 0, 0, me.world.space.dim)
        return Placement(scaled(outward, self.radius * (me.group + 1)), outward, me.speed)

    def phase(self, me):
        return random_uniform(me.key, 0, 2) + 0.1 * me.position[:, 0]


PIECES = [Coupling(), Drift(), Ring()]
MODEL = mg.Model(
    rules=[Coupling()],
    motion=Drift(),
    start=Ring(),
    neighbours=Neighbourhood(rule="all"),
    space=Space(dim=2),
    clock=Clock(dt=0.1),
)
GROUPS = {"quick": {"birds": 5, "coupling.frequency": 2}, "dull": {"share": 0.25, "flight.mobility": 0.5}}


def busy(engine="gpu", birds=20, params=None, **options):
    """With groups, a trait, noise and neighbours that change."""
    params = {"flight.diffusion": 0.1, "neighbours.rule": "topological", "coupling.strangers": 0.5} | (
        params or {}
    )
    traits = {"coupling.rate": np.linspace(1, 3, birds)}
    return mg.Simulation(
        MODEL, birds=birds, engine=engine, params=params, groups=GROUPS, traits=traits, **options
    )
