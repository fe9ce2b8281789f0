"""The member portal."""
