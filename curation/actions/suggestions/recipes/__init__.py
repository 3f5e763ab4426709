"""A recipe for a blocked group: asked for, tried on one row, and saved only if that row verifies."""
