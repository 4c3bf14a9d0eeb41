"""One module per tab. Each has a `build(page)` that lays it out and wires its handlers."""
