"""What a running process holds: the database, the clock, and each server's live model."""
