"""A department in which most people have Paribus, and all of them need to meet."""
