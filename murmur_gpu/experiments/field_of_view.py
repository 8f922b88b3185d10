"""Φ, neighbours and clusters after a school's view is narrowed."""

from murmur_gpu.experiments.lab import COHESION, Experiment, Findings, Lab
from murmur_gpu.experiments.schools import SETTLE, Schools
from murmur_gpu.measure.statistics import columns
from murmur_gpu.plotting import plots


def run(lab: Lab) -> Findings:
    views = lab.pick([60, 90, 120, 180, 240, 300, 360], [60, 120, 240, 360])
    seconds = lab.pick(24, 16)  # the figures are means over the second half
    schools = Schools(lab, len(views), seconds)
    lab.fly(schools.simulation, SETTLE)
    schools.set("neighbours.field_of_view", views)
    lab.fly(schools.simulation, seconds / 2)
    found = schools.follow(seconds / 2, 1, *COHESION)
    table = [
        {"field_of_view": view} | columns(**{name: found[name][:, group].mean(axis=0) for name in COHESION})
        for group, view in enumerate(views)
    ]
    summary = {
        f"view_{view}": {name: table[views.index(view)][name] for name in COHESION} for view in (120, 360)
    }
    return schools.findings(table, summary, follow=seconds)


def draw(figure: "plots.Figure", findings: Findings) -> None:
    row = plots.panels(figure, 3)
    for axes, (name, label) in zip(row, COHESION.items(), strict=True):
        plots.points(axes, findings.table, "field_of_view", name)
        axes.set(xlabel="field of view (°)", ylabel=label, xticks=range(60, 361, 60), ylim=(0, None))
    plots.random_level(row[0], findings.summary["random_level"])
    plots.legend(row[0], loc="center right")


EXPERIMENT = Experiment(
    "What does a narrow field of view do to a school?", run, draw, varies=("neighbours.field_of_view",)
)
