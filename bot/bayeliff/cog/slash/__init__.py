"""Slash commands and message menus. `tree` lists them."""
