"""What rates an answer: a model, the builtin scorer, or a check by machine."""
