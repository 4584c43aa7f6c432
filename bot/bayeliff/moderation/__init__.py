"""The rules of moderation. Nothing here knows Discord."""
