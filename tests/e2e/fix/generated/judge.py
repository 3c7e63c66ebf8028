"""Builds generated programs, fixes them, rebuilds them, and compares what they print.

usage: python3 judge.py fake|gpu SEED OF_EACH_KIND

It runs in an empty folder that ../generated.sh has made, beside the links that it needs.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from programs import CURABLE, FILES, Program, make_programs, write_sources

NVCC, CXX, CUCONST = (os.environ[name] for name in ("NVCC", "CXX", "CUCONST"))
OBJECTS = ["main.o", *(f"file{file}.o" for file in range(FILES))]
HOOKS = "-Wl,--wrap=__cudaRegisterFatBinary,--wrap=__cudaRegisterFunction,--wrap=__cudaRegisterVar"


def run(*command: str, statuses: tuple[int, ...] = (0,)) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode not in statuses:
        sys.exit(f"FAILED: status {done.returncode} from {' '.join(command)}\n{done.stdout}{done.stderr}")
    return done


def build_and_run(machine: str, flags: list[str], is_fixed: bool) -> list[list[int]]:
    """Leaves `app`, which has the real runtime."""
    sources = [f"file{file}.cu" for file in range(FILES)]
    run(NVCC, "-w", "-g", "-arch=compute_75", "-no-compress", "-I../include", "-I../tests", *flags, "-c", *sources)
    run(CXX, *flags, "-g", "-c", "main.cpp")
    library = ["-L../lib", "-lcuconst_static"] if is_fixed else []
    run(NVCC, "-w", *OBJECTS, "../stand_in.o", *library, *(["-optf", "../link.flags"] if is_fixed else []), "-o", "app")
    if machine == "fake":
        fake = ["-L../fake", "-lcudart_static", "-Wl,--no-as-needed,--disable-new-dtags,-rpath=../fake", "-lcuda", HOOKS]
        run(CXX, *OBJECTS, "../stand_in_fake.o", *library, *(["@../link.flags"] if is_fixed else []), *fake, "-o", "on_fake")
    printed = run("./on_fake" if machine == "fake" else "./app").stdout
    return [[int(value) for value in line.split()] for line in printed.splitlines()]


def status_alone(program: Program, programs: list[Program]) -> int:
    others = ",".join(variable.name for each in programs if each is not program for variable in each.variables)
    return run(CUCONST, "fix", "--ignore", others, "app", statuses=(0, 1)).returncode


def fault_of(program: Program, before: list[int], status: int, after: list[int]) -> str:
    if (before == program.meant_output(False)) != program.is_right:
        return "the generator is wrong about what it prints"
    is_as_meant = after == program.meant_output(True)
    if program.is_right:
        return "" if is_as_meant else "it was right, and now prints something else"
    if program.kind in CURABLE:
        return "" if is_as_meant and status == 0 else "it should have been cured"
    return "" if is_as_meant or (status == 1 and after == before) else "it was neither cured nor left with status 1"


def main(machine: str, seed: int, of_each_kind: int) -> None:
    programs = make_programs(seed, of_each_kind)
    write_sources(programs, Path())
    shutil.copy(Path(__file__).with_name("look.cuh"), ".")
    flags = ["-O2"] if seed % 2 == 0 else []
    before = build_and_run(machine, flags, False)
    statuses = [0 if each.is_right else status_alone(each, programs) for each in programs]
    said = run(CUCONST, "fix", "--apply", "app", statuses=(1,)).stderr
    after = build_and_run(machine, [*flags, "-DLATER"], True)
    faults = [
        f"{program.name}, {program.kind}: {fault}; it printed {old}, and after status {status} {new}\n  {program.steps}"
        for program, old, status, new in zip(programs, before, statuses, after, strict=True)
        if (fault := fault_of(program, old, status, new))
    ]
    if again := run(CUCONST, "fix", "app", statuses=(0, 1)).stdout:
        faults.append(f"a second fix changes more:\n{again}")
    if faults:
        sys.exit("\n".join([said, f"FAILED: seed {seed}", *faults]))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
