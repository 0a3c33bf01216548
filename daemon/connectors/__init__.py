"""Services that translate between the bus and the outside world."""
