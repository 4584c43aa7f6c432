"""The steps that build the starter model. `python -m scripts.starter` runs them."""
