"""What every layer uses: parameters, a flock's state, and where the package's files are."""
