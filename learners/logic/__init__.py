"""Boolean relations and concept learning."""
