"""Frames from anywhere."""
