"""What an item is: its content, its messages, its kinds and their final answers."""
