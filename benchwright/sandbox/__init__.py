"""Running a model's code, and an item's tests, where they can harm nothing."""
