"""What the chat understands, one module for each subject."""
