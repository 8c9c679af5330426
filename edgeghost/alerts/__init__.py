"""Alarms that reach something."""
