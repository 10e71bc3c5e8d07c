from collections.abc import Callable

LETTER: int
MARK: int
JOINER: int
INVISIBLE: int
UNSTABLE: int
N_CHARACTERS: int

def find_words(text: bytes, kinds: bytes, fold: Callable[[bytes], bytes]) -> bytes: ...
