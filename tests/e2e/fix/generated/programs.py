"""Makes up small right and split programs, each with its own header, and knows what each should print.

nvcc is slow to start, so many of them go into one set of .cu files, and run one after another.
"""

import random
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

FILES = 3
UPLOADS = {
    "symbol": "cudaMemcpyToSymbol({name}, &value, sizeof value);",
    "queued": "cudaMemcpyToSymbolAsync({name}, &value, sizeof value); cudaDeviceSynchronize();",
    "cast": "cudaMemcpyToSymbol((const void*)&{name}, (const void*)&value, sizeof value);",
    "helper": "upload(&{name}, value);",
    "address": "void* to = nullptr; cudaGetSymbolAddress(&to, {name}); cudaMemcpy(to, &value, 4, cudaMemcpyHostToDevice);",
    # CUDA refuses these two.
    "pointer": "cudaMemcpyToSymbol(&{name}, &value, sizeof value);",
    "name": 'cudaMemcpyToSymbol("{name}", &value, sizeof value);',
}
WORKING_UPLOADS = ["symbol", "queued", "cast", "helper", "address"]


@dataclass
class Variable:
    bare: str
    namespace: str
    specifiers: str
    is_array: bool
    initial: int | None = None
    owner: int | None = None  # the file that defines it, if the header says extern

    @property
    def name(self) -> str:
        return f"{self.namespace}::{self.bare}" if self.namespace else self.bare

    def declaration(self, is_extern: bool) -> str:
        value = "" if self.initial is None or is_extern else f" = {{{self.initial}}}" if self.is_array else f" = {self.initial}"
        text = f"{'extern ' if is_extern else ''}{self.specifiers} int {self.bare}{'[3]' if self.is_array else ''}{value};"
        return f"namespace {self.namespace} {{\n{text}\n}}" if self.namespace else text


@dataclass
class Step:
    variable: Variable
    file: int
    way: str  # a key of UPLOADS, or "read"
    value: int = 0
    runs: str = "always"  # or "never", though it is compiled, or "later": only the rebuild has it


@dataclass
class Program:
    name: str
    chance: random.Random
    kind: str = ""
    variables: list[Variable] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)

    @property
    def is_right(self) -> bool:
        return self.kind in RIGHT

    def add_variable(self, initial: int | None = None, space: str = "__constant__") -> Variable:
        bare = f"{self.name}{'abcd'[len(self.variables)]}_"
        specifiers = self.chance.choice(["", "static "]) + space
        self.variables.append(Variable(bare, self.chance.choice(["", "sim"]), specifiers, self.chance.random() < 0.4, initial))
        return self.variables[-1]

    def write(self, variable: Variable, file: int, way: str = "", value: int = 0, runs: str = "always") -> None:
        way = way or self.chance.choice(WORKING_UPLOADS)
        self.steps.append(Step(variable, file, way, value or 100 + len(self.steps), runs))

    def read(self, variable: Variable, *files: int, runs: str = "always") -> None:
        self.steps += [Step(variable, file, "read", runs=runs) for file in files]

    def some_initial(self) -> int | None:
        return self.chance.choice([None, 0, self.chance.randint(1, 99)])

    def meant_output(self, is_later: bool) -> list[int]:
        """A right program means each file to have its copy, and a split one means there to be one."""
        values: dict[tuple[str, int], int] = {}
        seen = []
        for step in self.steps:
            if step.runs == "never" or (step.runs == "later" and not is_later):
                continue
            key = (step.variable.name, step.file if self.is_right else 0)
            if step.way == "read":
                seen.append(values.get(key, step.variable.initial or 0))
            else:
                values[key] = step.value
        return seen


# Each kind gets the files in a random order.
Kind = Callable[[Program, int, int, int], None]


def own_values(made: Program, one: int, two: int, three: int) -> None:
    variable = made.add_variable(made.some_initial(), made.chance.choice(["__constant__", "__device__"]))
    made.write(variable, one)
    made.write(variable, two)
    made.read(variable, one, two, *[three] * made.chance.randint(0, 1))


def kept_default(made: Program, one: int, two: int, _: int) -> None:
    variable = made.add_variable(made.chance.choice([0, 1, 42]), made.chance.choice(["__constant__", "__device__"]))
    made.write(variable, one)
    made.read(variable, one, two)


def unreached_read(made: Program, one: int, two: int, _: int) -> None:
    variable = made.add_variable(made.some_initial())
    made.write(variable, one)
    made.read(variable, one)
    made.read(variable, two, runs="never")


def table(made: Program, one: int, two: int, three: int) -> None:
    made.read(made.add_variable(7), one, two, three)


def right_beside_shared(made: Program, one: int, two: int, three: int) -> None:
    """Its header is edited, and its other variables must not be swept along."""
    variable = made.add_variable()
    made.write(variable, one, "symbol")
    made.read(variable, one)
    made.read(variable, two, runs="never")
    own_values(made, two, three, one)
    kept_default(made, three, one, two)


def far_reader(made: Program, one: int, two: int, three: int) -> None:
    variable = made.add_variable(made.chance.choice([None, 0]))
    made.write(variable, one)
    made.read(variable, two, three)
    made.write(variable, one)
    made.read(variable, three)


def near_and_far(made: Program, one: int, two: int, _: int) -> None:
    variable = made.add_variable()
    made.write(variable, one)
    made.read(variable, one, two)


def replaced_default(made: Program, one: int, two: int, _: int) -> None:
    variable = made.add_variable(5, made.chance.choice(["__constant__", "__device__"]))
    made.write(variable, one, made.chance.choice(["symbol", "queued", "address"]))
    made.read(variable, two)


def later_reader(made: Program, one: int, two: int, three: int) -> None:
    far_reader(made, one, two, three)
    sibling = made.add_variable(made.some_initial())
    made.write(sibling, made.chance.choice([one, three]), "symbol")
    made.read(sibling, two, runs="later")


def refused_upload(made: Program, one: int, two: int, _: int) -> None:
    variable = made.add_variable()
    made.write(variable, one, made.chance.choice(["pointer", "name"]))
    made.read(variable, made.chance.choice([one, two]))


def forgotten_setter(made: Program, one: int, two: int, _: int) -> None:
    variable = made.add_variable()
    made.write(variable, one, "symbol")
    made.write(variable, two, "symbol", runs="never")
    made.read(variable, one, two)


def extern_without_rdc(made: Program, one: int, two: int, three: int) -> None:
    for is_written in (True, made.chance.random() < 0.5):
        variable = made.add_variable(made.some_initial() if is_written else 9)
        variable.specifiers, variable.owner = "__constant__", one
        made.read(variable, two)
        if is_written:
            made.write(variable, one)
        made.read(variable, one, three)


def missed_default(made: Program, one: int, two: int, three: int) -> None:
    kept_default(made, one, two, three)


def missed_by_two_writers(made: Program, one: int, two: int, three: int) -> None:
    variable = made.add_variable()
    made.write(variable, one, value=8)
    made.write(variable, two, value=8)
    made.read(variable, one, two, three)


def by_name(*kinds: Kind) -> dict[str, Kind]:
    return {kind.__name__: kind for kind in kinds}


RIGHT = by_name(own_values, kept_default, unreached_read, table, right_beside_shared)
CURABLE = by_name(far_reader, near_and_far, replaced_default, later_reader, refused_upload, forgotten_setter, extern_without_rdc)
# No binary tells these from right programs.
DOUBTFUL = by_name(missed_default, missed_by_two_writers)
KINDS = RIGHT | CURABLE | DOUBTFUL


def make_programs(seed: int, of_each_kind: int) -> list[Program]:
    chance = random.Random(seed)
    programs = [Program(f"p{number:02}", chance, kind) for number, kind in enumerate([*KINDS] * of_each_kind)]
    for each in programs:
        KINDS[each.kind](each, *chance.sample(range(FILES), FILES))
    return programs


def code_of(step: Step, function: str) -> str:
    variable = step.variable
    if step.way != "read":
        return f"void {function}(int value) {{ {UPLOADS[step.way].format(name=variable.name)} }}"
    element = variable.name + ("[0]" if variable.is_array else "")
    return (
        f"static __global__ void {function}_kernel(probe asked) {{ *static_cast<int*>(asked.other) = {element}; }}\n"
        f'void {function}(int) {{ printf(" %d", look({function}_kernel, "{variable.bare}")); }}'
    )


def write_sources(programs: list[Program], folder: Path) -> None:
    """The executable prints a line for each program, with the values that its kernels saw."""
    includes = [['#include "look.cuh"'] for _ in range(FILES)]
    code: list[list[str]] = [[] for _ in range(FILES)]
    main = []
    for program in programs:
        header = ["#pragma once", *(each.declaration(each.owner is not None) for each in program.variables)]
        line_end = program.chance.choice(["\n", "\r\n"])
        (folder / f"{program.name}.cuh").write_text("\n".join(header) + program.chance.choice(["\n", ""]), newline=line_end)
        for file in range(FILES):
            if owned := [each.declaration(False) for each in program.variables if each.owner == file]:
                code[file] += owned
            else:
                includes[file].append(f'#include "{program.name}.cuh"')
        for number, step in enumerate(program.steps):
            function = f"{program.name}_step{number}"
            call = f"void {function}(int); {function}({step.value});"
            text = code_of(step, function)
            if step.runs == "later":
                text, call = (f"#ifdef LATER\n{each}\n#endif" for each in (text, call))
            elif step.runs == "never":
                call = f"if (count > 1) {{ {call} }}" if step.way == "read" else ""
            code[step.file].append(text)
            main.append(call)
        main.append('puts("");')
    for file in range(FILES):
        (folder / f"file{file}.cu").write_text("\n".join([*includes[file], *code[file], ""]))
    (folder / "main.cpp").write_text("\n".join(["#include <cstdio>", "int main(int count, char**) {", *main, "}", ""]))
