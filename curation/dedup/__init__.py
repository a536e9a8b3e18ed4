"""Merging duplicate queries, and flagging those that an outside file also has.

A run reads the queries (`pool`), finds similar pairs (`comparing`), checks them for differences
that matter (`guards`), decides on each (`matching`, `planning`) and saves the result (`job`).
"""
