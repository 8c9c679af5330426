"""The recipe for the default model: `python -m models.train --data DIR`. See README.md beside this file."""
