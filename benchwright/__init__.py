"""The foundation: settings, the command line, accounts, jobs, models, items and page parts.

The public interface is the commands, the API routes, the settings and the export formats. Every
Python name in this package and its apps is internal.
"""

__version__ = "0.2.0"
