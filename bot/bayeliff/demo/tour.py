from bayeliff.demo.terminal import tour

__all__ = ["tour"]
