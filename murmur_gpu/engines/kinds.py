"""The engines, by the names that users give them."""

from collections.abc import Sequence

from murmur_gpu.engines.reference import ReferenceEngine
from murmur_gpu.errors import unknown_name
from murmur_gpu.gpu.engine import GpuEngine
from murmur_gpu.models.model import Model

_ENGINES: dict[str, type[GpuEngine] | type[ReferenceEngine]] = {"gpu": GpuEngine, "numpy": ReferenceEngine}


def check_room(engine: str, models: Sequence[Model], birds: int) -> None:
    engine_type(engine).check_room(models, birds)
    for model in dict.fromkeys(models):
        model.check_birds(birds)


def engine_type(name: str) -> type[GpuEngine] | type[ReferenceEngine]:
    if not isinstance(name, str) or name not in _ENGINES:
        raise unknown_name("engine", name, _ENGINES)
    return _ENGINES[name]
