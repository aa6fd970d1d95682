"""Runs or a sweep as one HTML file that works offline."""

from sbip.analysis.report.comparison import comparison_page
from sbip.analysis.report.run import run_page
from sbip.analysis.report.sweep import sweep_page

__all__ = ["comparison_page", "run_page", "sweep_page"]
