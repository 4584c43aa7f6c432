"""The search for the constants of a server's layer."""
