"""The live loop: frames to scores, captures and alarms. `loop.Monitor` runs it."""
