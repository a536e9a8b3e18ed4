"""Reading the final answer in a reply, and comparing it with the key."""
