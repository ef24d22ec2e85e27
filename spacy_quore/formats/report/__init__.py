"""Relations to look at: one HTML file that works offline, and a view for notebooks."""

from .page import write_report

__all__ = ["write_report"]
