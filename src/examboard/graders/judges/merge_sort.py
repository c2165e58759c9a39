"""Ranking answers with a judge as the comparator (Language-Model-as-an-Examiner, arXiv 2306.04181).

The board's own models are merge-sorted. Each further candidate is then merged in alone, by bisection, in the order
in which they joined. One more thus costs log n comparisons, and never a new one between two earlier candidates.
"""

from collections.abc import Awaitable, Callable, Sequence

Beats = Callable[[str, str], Awaitable[bool]]


async def ranked(board: Sequence[str], joiners: Sequence[str], beats: Beats) -> list[str]:
    """Best first. Of two that tie, the earlier stays ahead. It ends whatever cycles the judge makes."""
    order = await _merge_sort(list(board), beats)
    for joiner in joiners:
        low, high = 0, len(order)
        while low < high:
            middle = (low + high) // 2
            low, high = (low, middle) if await beats(joiner, order[middle]) else (middle + 1, high)
        order.insert(low, joiner)
    return order


async def _merge_sort(names: list[str], beats: Beats) -> list[str]:
    if len(names) < 2:
        return names
    left, right = await _merge_sort(names[: len(names) // 2], beats), await _merge_sort(names[len(names) // 2 :], beats)
    merged = []
    while left and right:
        merged.append((right if await beats(right[0], left[0]) else left).pop(0))
    return merged + left + right
