"""Slash commands and message menus. `tree` gathers them."""
