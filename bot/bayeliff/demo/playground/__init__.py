"""A web page onto the stand-in. It shows what the real bot sends and decides nothing itself."""
