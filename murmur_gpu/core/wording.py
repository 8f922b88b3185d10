"""Findings as people read them."""


def worded(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(worded, value))
    return "undefined" if value is None else f"{value:.4g}" if isinstance(value, float) else str(value)
