"""A web page onto the simulation. It shows what the real bot sends and decides nothing itself."""
