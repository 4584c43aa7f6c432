"""From Discord's events to findings."""
