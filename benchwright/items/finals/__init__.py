"""What a reply comes down to: a choice, a yes or no, a number, or a refusal."""
