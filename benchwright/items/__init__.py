"""What an item holds, and the messages that a model is sent. Nothing here imports Django."""
