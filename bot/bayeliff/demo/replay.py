from bayeliff.demo.terminal import replay

__all__ = ["replay"]
