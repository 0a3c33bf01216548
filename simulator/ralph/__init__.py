"""The RALPH worlds of desJardins 1992, in which the PAGODA skill is tried. See docs/ralph.md."""
