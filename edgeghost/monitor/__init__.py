"""The live loop: frames to scores, captures and alarms."""
