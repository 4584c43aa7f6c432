"""`/bayeliff-admin demo`: the bot shows its working to an audience, and learns from its votes."""
