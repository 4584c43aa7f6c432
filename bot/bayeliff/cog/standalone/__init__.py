"""Running without a host bot: `bayeliff run` and `bayeliff doctor`."""
