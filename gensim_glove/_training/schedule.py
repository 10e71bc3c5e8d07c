"""The order in which an epoch visits the P x P blocks.

In each of P rounds, word stripe r meets context stripe r XOR an offset, so the blocks of a round share nothing.
The offsets' low bits change slowest. Hence, for any power of two G, the P / G rounds in a row pair each group of
stripes (equal modulo G) with one other group: they can run as G independent tasks, and every stripe still meets
its blocks in the same order. That is why the result does not depend on G, and so not on the workers.
"""

from functools import cache


def offsets(n: int, shuffle: int) -> list[int]:
    """The offset of each round among `n` stripes or groups. Among the stripes of a group, pass `shuffle // G`."""
    return [offset ^ shuffle % n for offset in _bit_reversed(n)]


@cache
def _bit_reversed(n: int) -> list[int]:
    return [0] if n == 1 else [2 * high + low for low in (0, 1) for high in _bit_reversed(n // 2)]
