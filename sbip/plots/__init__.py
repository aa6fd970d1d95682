"""Plots and pages that know nothing of robots: described once, drawn by Matplotlib or Plotly."""
