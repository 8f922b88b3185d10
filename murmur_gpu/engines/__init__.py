"""What `Simulation` asks of an engine, the numpy engine, and what starts and follows either."""
