"""Making tasks, and a curator's say in who does them."""
