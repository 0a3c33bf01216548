"""The services that think."""
