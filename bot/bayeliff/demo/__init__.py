"""The real bot without Discord: a terminal tour, a replay and a playground, all on simcord."""
