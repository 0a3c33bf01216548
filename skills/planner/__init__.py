"""The MDP planner as a service."""
