"""The steps that build the starter model. scripts/build_starter.py runs them."""
