"""The built-in measurements. Each `@measure` in a file here is one; its docstring goes into the docs."""
