"""Chinese words. The segmenter's dictionary takes a tenth of a second to load, so it loads late."""


def cut(chinese: str, *, guess: bool = True) -> list[str]:
    """With `guess`, characters that the dictionary does not join may still make a word."""
    import rjieba

    words: list[str] = rjieba.cut(chinese, guess)
    return words


def tag(chinese: str, *, guess: bool = True) -> list[tuple[str, str]]:
    """Each word, with its part of speech."""
    import rjieba

    words: list[tuple[str, str]] = rjieba.tag(chinese, guess)
    return words
