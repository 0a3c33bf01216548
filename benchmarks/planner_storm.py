"""Maximum goal probability: Paribus against Storm's sparse engine.

    PARIBUS_DATA=… python benchmarks/planner_storm.py [--large]

Every instance with a known value and 10,000 to a million states; --large adds the one of nine
million. Times are CPU seconds for reading, building and solving, both sides soundly to 1e-6.
Storm reads the published JANI file where there is one, and otherwise a PRISM export of the
grounded model, whose making is not counted.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import geometric_mean, median

PRECISION = 1e-6
# The JANI file of zenotravel is not the same problem: it lacks the `forall` preconditions.
JANI = {
    "qvbs-elevators/p10.pddl": "elevators.a-11-9.jani",
    "qvbs-elevators/p15.pddl": "elevators.b-11-9.jani",
    "qvbs-exploding-blocksworld/p01-n2-N5-s1.pddl": "exploding-blocksworld.5.jani",
    "qvbs-tireworld/p05.pddl": "tireworld.25.jani",
    "qvbs-tireworld/p10.pddl": "tireworld.35.jani",
}


def storm(path):
    import stormpy

    if path.suffix == ".jani":
        description, properties = stormpy.parse_jani_model(str(path))
    else:
        description = stormpy.parse_prism_program(str(path))
        properties = stormpy.parse_properties('Pmax=? [F "goal"]', description)
    model = stormpy.build_model(description, properties)
    environment = stormpy.Environment()
    environment.solver().force_soundness = True
    environment.solver().min_max().precision = stormpy.Rational(PRECISION)
    environment.solver().min_max().relative_termination_criterion = False
    result = stormpy.model_checking(
        model, properties[0], only_initial_states=True, environment=environment
    )
    return result.get_value(model.initial_states[0]), model.nr_states


def paribus(domain, problem):
    from paribus.learners import mdp

    model = mdp.read_ppddl(domain, problem).model
    policy = mdp.solve(model, mdp.MaxProbability(), mdp.Budget(PRECISION), whole=False)
    return policy.value, len(policy.values)


def to_prism(model):
    from paribus.learners import mdp
    from paribus.learners.mdp.effects import distribution, read
    from paribus.learners.mdp.formulas import AllOf

    names = {name: f"v{place}" for place, name in enumerate(model.variables)}

    def formula(f):
        if isinstance(f, mdp.Literal):
            return names[f.variable] if f.value else f"!{names[f.variable]}"
        sign, empty = ("&", "true") if isinstance(f, AllOf) else ("|", "false")
        return f"({sign.join(map(formula, f.parts)) or empty})"

    def update(literals):
        changes = dict(sorted(literals)).items()
        return "&".join(f"({names[x]}'={str(value).lower()})" for x, value in changes) or "true"

    (initial,) = model.initial_states
    lines = [f"{names[x]}: bool init {str(x in initial).lower()};" for x in model.variables]
    for action in model.actions:
        tested = sorted(read(action.effect))
        for state in map(mdp.StateCodes(tested).decode, range(2 ** len(tested))):
            guard = mdp.all_of([action.precondition, mdp.term({x: x in state for x in tested})])
            outcomes = distribution(action.effect, state).items()
            lines.append(
                f"[] {formula(guard)} -> {'+'.join(f'{p!r}:{update(e)}' for e, p in outcomes)};"
            )
    return "\n".join(
        ["mdp module m", *lines, "endmodule", f'label "goal" = {formula(model.goal)};']
    )


def timed(function, *arguments):
    began = time.process_time()
    result = function(*arguments)
    return time.process_time() - began, *result


def process_seconds(command, **environment):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True, capture_output=True, env=os.environ | environment)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def compare_in_process(data, scratch, most_states):
    from paribus.learners import mdp

    cases = json.loads((data / "expected.json").read_text())
    cases = [case for case in cases if 10_000 < case["states"] <= most_states]
    warm_up = data / "qvbs-exploding-blocksworld"  # It needs every kernel.
    paribus(warm_up / "domain.pddl", warm_up / "p01-n2-N5-s1.pddl")
    storm(data / "qvbs-elevators/elevators.a-3-3.jani")
    ratios = {}
    print(f"{'instance':46}{'states':>10} {'Storm reads':11}{'Storm':>8}{'Paribus':>9}{'ratio':>7}")
    for case in sorted(cases, key=lambda case: case["states"]):
        files = data / case["domain"], data / case["problem"]
        if case["problem"] in JANI:
            source = files[1].with_name(JANI[case["problem"]])
        else:
            source = scratch / "model.prism"
            source.write_text(to_prism(mdp.read_ppddl(*files).model))
        theirs, their_value, their_states = timed(storm, source)
        ours, value, states = timed(paribus, *files)
        assert abs(value - case["value"]) <= PRECISION >= abs(their_value - case["value"]) / 2
        assert states == case["states"] == their_states, (states, their_states)
        ratios[case["problem"]] = ratio = theirs / ours
        print(
            f"{case['problem']:46}{states:10,} {source.suffix[1:]:11}"
            f"{theirs:8.2f}{ours:9.3f}{ratio:7.1f}",
            flush=True,
        )
    published = [ratio for name, ratio in ratios.items() if name in JANI]
    print(
        f"Geometric mean: {geometric_mean(ratios.values()):.1f}x; "
        f"JANI files alone: {geometric_mean(published):.1f}x"
    )


def compare_processes(data, scratch):
    def plan(folder, problem):
        files = data / folder / "domain.pddl", data / folder / problem
        return [sys.executable, "-m", "paribus.cli", "plan", *files, "--tolerance", str(PRECISION)]

    # Python's own bytecode cache is filled first, as an installer would.
    python = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(scratch / "bytecode")}
    cached = python | {"NUMBA_CACHE_DIR": str(scratch / "kernels")}
    every_kernel = plan("qvbs-exploding-blocksworld", "p01-n2-N5-s1.pddl")
    their_command = [sys.executable, __file__, data / "qvbs-elevators/elevators.b-11-9.jani"]
    process_seconds(every_kernel, **python)
    process_seconds([sys.executable, "-c", "import stormpy"], **python)
    small = process_seconds(plan("qvbs-tireworld", "p01.pddl"), **cached)
    print(f"Whole process, tireworld p01 (8,670 states), nothing compiled: {small:.2f} s")
    cold, warm = (process_seconds(every_kernel, **cached) for _ in range(2))
    print(f"Compiling every kernel, once: {cold - warm:.1f} s")
    our_command = plan("qvbs-elevators", "p15.pddl")
    turns = [
        (process_seconds(our_command, **cached), process_seconds(their_command, **python))
        for _ in range(5)
    ]
    ours, theirs = map(median, zip(*turns, strict=True))
    print(
        f"Whole process, elevators p15: Storm {theirs:.2f} s, "
        f"Paribus {ours:.2f} s, {theirs / ours:.1f}x"
    )


def main():
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if sys.argv[-1].endswith(".jani"):
        print(storm(Path(sys.argv[-1])))
        return
    data = Path(os.environ["PARIBUS_DATA"], "ppddl")
    with tempfile.TemporaryDirectory() as scratch:
        compare_in_process(data, Path(scratch), 10**7 if "--large" in sys.argv else 10**6)
        compare_processes(data, Path(scratch))


if __name__ == "__main__":
    main()
