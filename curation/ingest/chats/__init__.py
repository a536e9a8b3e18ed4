"""Finding the conversation in a row of a log, and the turns of it that are queries."""
