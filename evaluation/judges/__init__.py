"""Trying a judge on rated answers, and fitting or training one."""
