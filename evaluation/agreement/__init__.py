"""How far judges and people agree."""
