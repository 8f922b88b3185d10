"""Write docs/parameters.md from the declarations. A test fails when it is out of date."""

from pathlib import Path

from murmur_gpu.core.params import shown
from murmur_gpu.models.presets import PRESETS
from murmur_gpu.physics.catalogue import MOTIONS, PREDATORS, RULES, STARTS

PAGE = Path(__file__).resolve().parent.parent / "docs" / "parameters.md"
INTRODUCTION = """# Parameters

A name is the same in Python (`params=`, `sim.set`), on the command line (`--set name=value`) and in
[scene files](files.md). A vector is three numbers, or two in 2D: `--set predator.position=0,0,60`.
`murmur info SCENE` prints a scene's own table. `python tools/parameter_tables.py` writes this page.
"""


def page():
    families = {}  # presets that are made of the same pieces share a table
    for scene in PRESETS.values():
        families.setdefault(tuple(map(type, scene.model.pieces)), []).append(scene)
    return INTRODUCTION + "".join(_table(scenes) for scenes in families.values()) + _pieces()


def _pieces():
    kinds = {"rules": RULES, "motion": MOTIONS, "predator": PREDATORS, "start": STARTS}
    rows = [
        f"| `{role}` | `{name}` | `{kind.section}` | {_summary(kind)} |\n"
        for role, named in kinds.items()
        for name, kind in named.items()
    ]
    return "\n## Pieces\n\n| Kind | Name | Section | What it does |\n| --- | --- | --- | --- |\n" + "".join(
        rows
    )


def _summary(kind):
    return " ".join(kind.__doc__.split("\n\n")[0].split()).replace("|", r"\|")


def _table(scenes):
    names = [f"`{scene.preset}`" for scene in scenes]
    rows = [["Name", *names, "Unit", "Allowed", "Meaning"], ["---"] * (len(names) + 4)]
    rows.append(["`birds`", *(f"{scene.birds:,}" for scene in scenes), "", "", "how many"])
    for name, declared in scenes[0].model.declared().items():
        allowed = ", ".join(declared.choices) or " to ".join(map(shown, declared.limits))
        values = [shown(scene.model.values()[name]) for scene in scenes]
        rows.append([f"`{name}`", *values, declared.unit, allowed, declared.help.replace("|", r"\|")])
    return f"\n## {', '.join(names)}\n\n" + "".join(f"| {' | '.join(row)} |\n" for row in rows)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
