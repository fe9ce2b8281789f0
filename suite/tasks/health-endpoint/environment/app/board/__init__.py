"""The ferry terminal's departure board."""
