"""From Discord's events to cases."""
