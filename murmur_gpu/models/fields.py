"""The fields that a model's pieces declare between them, and which pieces give their values."""

import functools
from collections.abc import Iterable

from murmur_gpu.core.fields import MAX_FIELD_NUMBERS, Field, Fields
from murmur_gpu.errors import InputError, piece_title
from murmur_gpu.models.own_pieces import OwnCode, declared_fields, has_method
from murmur_gpu.physics.contract import ROLL, Behaviour, Start


def has_function(kind: type[Behaviour], name: str, codes: Iterable[OwnCode]) -> bool:
    """In either of its forms."""
    return has_method(kind, name) or any(name in it.functions for it in codes if it.section == kind.section)


@functools.lru_cache(maxsize=256)  # a change of value leaves them as they were
def merged_fields(kinds: tuple[type[Behaviour], ...], codes: tuple[OwnCode, ...]) -> Fields:
    """Several pieces may declare one field, and one may update it."""
    fields: dict[str, Field] = {}
    for kind in kinds:
        for name, declared in declared_fields(kind).items():
            if fields.setdefault(name, declared).default != declared.default:
                raise InputError(f"two pieces declare the field {name}, and give it different defaults")
    if any(has_function(kind, ROLL, codes) for kind in kinds):
        fields.setdefault(ROLL, Field())
    if (numbers := sum(it.width for it in fields.values())) > MAX_FIELD_NUMBERS:
        raise InputError(f"a bird's fields may hold {MAX_FIELD_NUMBERS} numbers, and these have {numbers}")
    for name in fields:
        updating = [it.section for it in kinds if not issubclass(it, Start) and has_function(it, name, codes)]
        if len(updating) > 1:
            raise InputError(
                f"a bird has one {name}, so only one rule or motion law may have a function `{name}`, "
                f"and not {' and '.join(map(piece_title, updating))}"
            )
    return fields
