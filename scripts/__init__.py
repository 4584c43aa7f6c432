"""Tools for developers. Run each from the root of the repository: python -m scripts.NAME"""
