"""Figures shared by the studies and the web app."""
