from bayeliff.demo.terminal import Voice

__all__ = ["Voice"]
