from benchwright.text import digest, fold


def erasure_key(question: str) -> str:
    """Stored keys cannot be made again, so this must never change."""
    return digest("erased", "".join(fold(question).split()).rstrip(".?。"))
