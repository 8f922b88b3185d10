"""The generated WGSL that joins a model's pieces to the passes. No pass knows a model's name."""

from collections.abc import Sequence

from murmur_gpu.core.state import MAX_PREDATORS, ORIGIN_STEP
from murmur_gpu.gpu.runtime.shader import Source, qualified, read_source
from murmur_gpu.gpu.step.faults import rule_faults
from murmur_gpu.gpu.step.piece_code import PieceCode, piece_code
from murmur_gpu.gpu.step.records import SIZES, flock_struct, predator_room
from murmur_gpu.gpu.step.sizes import CELLS_A_REGION, GROUP, SCAN_BLOCK, SCAN_SECTION, list_length
from murmur_gpu.gpu.step.top_k import top_k_source
from murmur_gpu.models.model import Model
from murmur_gpu.physics import contract, random
from murmur_gpu.physics.contract import Behaviour, Predator
from murmur_gpu.physics.probes import MAX_PROBES
from murmur_gpu.physics.rules.walls import Walls

_CELL_ORDERS = {"topological": "any_order", "metric": "id_order", "all": "no_order"}


def has_view_cone(models: Sequence[Model]) -> bool:
    """Without one, the shaders leave its test out."""
    return any(model.neighbours.field_of_view < 360 for model in models)


def model_imports(models: Sequence[Model]) -> dict[str, str | Source]:
    """What each `#import` that depends on the model stands for."""
    model, kept = models[0], list_length(models)
    rule = model.neighbours.rule
    imports: dict[str, str | Source] = {
        "header": Source("<header>", _header(models, kept)),
        "steering": Source("<steering>", _steering(model)),
        "confinement": Source("<confinement>", _confinement(model)),
        "hunting": Source("<hunting>", _hunting(model.predator)),
        "space": "physics/space/periodic" if model.space.periodic else "physics/space/open",
        "neighbourhood": f"search/neighbourhood/{rule}",
        "cell_order": f"search/grid/{_CELL_ORDERS[rule]}",
        "top_k": top_k_source(kept, ties_by_id=False),
        "top_k_by_id": top_k_source(kept, ties_by_id=True),
    }
    for piece in (*model.steering, model.motion):
        imports[f"piece/{piece.section}"] = _code(model, piece).source
    return imports


def _header(models: Sequence[Model], kept: int) -> str:
    model = models[0]
    streams = {name: value for name, value in vars(random).items() if name.endswith("_STREAM")}
    constants = streams | {
        "DIM": model.space.dim,
        "KEPT": kept,
        "GROUP": GROUP,
        "SCAN_BLOCK": SCAN_BLOCK,
        "SCAN_SECTION": SCAN_SECTION,
        "CELLS_A_REGION": CELLS_A_REGION,
        "MAX_PROBES": MAX_PROBES,
        "MAX_PREDATORS": MAX_PREDATORS,
        "PREDATORS": predator_room(models),
        "OFF": contract.OFF,
        "HUNT": contract.HUNT,
        "PLACED": contract.PLACED,
    }
    lines = [f"const {name} = {value}u;" for name, value in constants.items()]
    lines += [
        f"const ORIGIN_STEP = {ORIGIN_STEP};",
        f"const BUBBLE_MARGIN = {contract.BUBBLE_MARGIN};",
        f"const ESCAPE_TRIES = {contract.ESCAPE_TRIES}u;",
        f"const ESCAPE_GROWTH = {contract.ESCAPE_GROWTH};",
        f"const FIRST_ESCAPE = {contract.FIRST_ESCAPE};",
        f"const WALLED = {str(model.space.walled).lower()};",
        f"const ALL_PAIRS = {str(model.neighbours.rule == 'all').lower()};",
        f"const VIEW_CONE = {str(has_view_cone(models)).lower()};",
    ]
    return "\n".join([*lines, SIZES.wgsl, flock_struct(models).wgsl])


def _code(model: Model, piece: Behaviour) -> PieceCode:
    own = {code.section: Source(code.name, code.text) for code in model.own_code}
    return piece_code(piece.section, own.get(piece.section) or read_source(str(piece.wgsl)))


def _call(piece: Behaviour, function: str, *arguments: str) -> str:
    return f"{qualified(piece.section, function)}(flock.params.{piece.section}, {', '.join(arguments)})"


def _checked(model: Model, kind: str, rule: Behaviour, function: str, *arguments: str) -> str:
    """A call whose result, if the rule is a user's, goes through wgsl/step/finite.wgsl."""
    call, faults = _call(rule, function, *arguments), rule_faults(model.own_sections).get(rule.section)
    return f"checked_{kind}({call}, {faults}u)" if faults else call


def _steering(model: Model) -> str:
    """`add_pair` adds a neighbour to every rule's total, and `steered_move` takes the totals to a `Move`."""
    lines = [f"#import piece/{piece.section}" for piece in (*model.steering, model.motion)]
    additions, terms, revisions, rolls = [], [], [], []
    for index, rule in enumerate(model.steering):
        code, arguments = _code(model, rule), ["me"]
        if code.total_type:
            lines.append(f"var<private> total_{index}: {code.total_type};")
            additions.append(f"    total_{index} += {_call(rule, 'pair', 'me', 'other')};")
            arguments.append(f"total_{index}")
        if "steer" in code.functions:
            terms.append(_checked(model, "vector", rule, "steer", *arguments))
        if "roll" in code.functions:
            rolls.append(_checked(model, "number", rule, "roll", *arguments))
        if "revise" in code.functions:
            revisions.append(
                f"    steering = flattened({_checked(model, 'vector', rule, 'revise', 'me', 'steering')});"
            )
    lines.append(f"const ROLLS = {str(bool(rolls)).lower()};")
    lines += ["fn add_pair(me: Bird, other: Neighbour) {", *additions, "}"]
    lines += ["fn steered_move(me: Bird) -> Move {", f"    var steering = flattened({' + '.join(terms)});"]
    lines += [*revisions, f"    let moved = {_call(model.motion, 'fly', 'me', 'steering')};"]
    contract.check_one_roll(len(rolls))
    lines += [f"    next_roll = {roll};" for roll in rolls]
    return "\n".join([*lines, "    return moved;", "}", "var<private> next_roll: f32;"])


def _confinement(model: Model) -> str:
    rules = [rule for rule in model.steering if "confine" in _code(model, rule).functions]
    lines = ["#import step/finite", *(f"#import piece/{rule.section}" for rule in rules)]
    confining = model.space.walled or not all(isinstance(rule, Walls) for rule in rules)
    lines += [f"const CONFINING = {str(confining).lower()};"]
    lines += ["fn confined(free: Pose) -> Pose {", "    var pose = free;"]
    for rule in rules:
        lines += [
            f"    pose = {_checked(model, 'pose', rule, 'confine', 'pose')};",
            "    pose.position = wrapped(pose.position);",
        ]
    return "\n".join([*lines, "    return pose;", "}"])


def _hunting(predator: Predator) -> str:
    return "\n".join(
        [
            "#import piece/predator",
            f"#import physics/predators/{'nearest' if predator.hunts_nearest else 'random'}_quarry",
            "fn hunted(rank: u32, position: vec3f, velocity: vec3f) -> Predator {",
            f"    return {_call(predator, 'hunt', 'rank', 'position', 'velocity')};",
            "}",
        ]
    )
