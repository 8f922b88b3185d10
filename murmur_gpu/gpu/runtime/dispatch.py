"""Long dispatches fold from x into y. `#import lib/dispatch` gives `group_index`, which undoes that."""

MAX_GROUPS = 32768  # along x; a dispatch may have 65,535
FOLDED_ROW = 256  # short rows leave few idle groups in the last
GROUP_INDEX = f"fn group_index(group: vec3u) -> u32 {{ return group.x + group.y * {FOLDED_ROW}u; }}"


def group_counts(groups: int) -> tuple[int, int]:
    """The x and y counts that cover `groups` workgroups."""
    if groups <= MAX_GROUPS:
        return groups, min(groups, 1)
    return FOLDED_ROW, -(-groups // FOLDED_ROW)
