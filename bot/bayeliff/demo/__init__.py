"""The real bot without Discord: a loopback stand-in, a terminal tour and a playground."""
