"""Every message on the bus, one module for each topic."""
