"""Figures, HTML and exports."""
