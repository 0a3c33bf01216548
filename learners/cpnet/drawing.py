"""Nets as a tree for the terminal and as a Graphviz graph."""

from .net import CPNet, CPNetError
from .notation import written_rules

MAX_INDENT = 4000


def as_tree(net: CPNet) -> str:
    """Each variable and its rules, once, under the last of its parents to be drawn."""
    children: dict[str, list[str]] = {name: [] for name in net.variables}
    for parent, child in net.edges:
        children[parent].append(child)
    placed: set[str] = set()
    drawn: set[str] = set()
    lines = []
    # Roots first. Whatever is left after them hangs from a cycle.
    for root in sorted(net.variables, key=lambda name: bool(net.parents(name))):
        waiting = [] if root in placed else [(root, "", "")]
        placed.add(root)
        while waiting:
            name, branch, indent = waiting.pop()
            if len(indent) > MAX_INDENT:
                raise CPNetError("this net is too deep to draw as a tree; DOT has no such limit")
            drawn.add(name)
            below = [
                c for c in children[name] if c not in placed and drawn.issuperset(net.parents(c))
            ]
            placed.update(below)
            parents = net.parents(name)
            depends = f" (depends on {', '.join(parents)})" if len(parents) > bool(branch) else ""
            lines.append(f"{branch}{name}{depends}")
            rules = written_rules(net, name) or ["no rules"]
            lines += (f"{indent}{'│' if below else ' '}   {rule}" for rule in rules)
            for child in reversed(below):
                fork, rail = ("└── ", "    ") if child == below[-1] else ("├── ", "│   ")
                waiting.append((child, indent + fork, indent + rail))
    return "\n".join(lines)


def as_dot(net: CPNet) -> str:
    node = {name: f"n{index}" for index, name in enumerate(net.variables)}
    lines = ["digraph cpnet {", "  node [shape=box];"]
    for name in net.variables:
        rules = "".join(rf"{_escaped(rule)}\l" for rule in written_rules(net, name))
        lines.append(rf'  {node[name]} [label="{_escaped(name)}\n{rules}"];')
    lines += (f"  {node[parent]} -> {node[child]};" for parent, child in net.edges)
    return "\n".join([*lines, "}"])


def _escaped(text: str) -> str:
    return text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
