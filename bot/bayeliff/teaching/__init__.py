"""The ledger of labels, imports, phrases and retraining."""
