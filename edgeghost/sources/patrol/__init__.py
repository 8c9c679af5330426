"""The demo's drawn world: a walk through a haunted power plant, whose truth is known."""

from edgeghost.sources.patrol.walk import Encounter, Patrol

__all__ = ["Encounter", "Patrol"]
