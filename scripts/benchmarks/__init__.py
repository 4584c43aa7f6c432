"""One module for each benchmark, with `add_arguments(parser)` and `run(options)`."""
