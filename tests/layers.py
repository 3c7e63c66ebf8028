"""Checks that includes point one way, and that each seam holds. To cover more code, add rows to the two tables.

usage: python3 tests/layers.py

It also makes up a breach of every row, and fails if one would go unnoticed.
"""

import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SUFFIXES = {".h", ".hpp", ".cpp", ".cu", ".cuh"}
INCLUDE_FOLDERS = ["src", "include"]

# Every source file under these must belong to a layer.
COVERED = ["include/", "src/lib/", "src/names/", "src/tool/"]

COMMON = ["include/", "src/lib/failure.", "src/lib/containers.", "src/lib/pointers.", "src/lib/shortcuts."]

TOOL_COMMON = ["src/names/", "src/tool/util/"]
ELF_READERS = ("src/tool/elf/", "src/tool/device/cubin.cpp", "src/tool/inputs/input.", "src/tool/inputs/search_path.")

# Each layer, and the other layers that it may include. Those must be listed before it, so there can be no cycle.
# A file belongs to the longest of these paths with which its own starts.
LAYERS: dict[str, list[str]] = {
    "include/": [],
    "src/names/": ["include/"],
    "src/lib/failure.": ["include/"],
    "src/lib/containers.": ["src/lib/failure."],
    "src/lib/pointers.": ["src/lib/containers."],
    "src/lib/shortcuts.": ["src/lib/failure."],
    "src/lib/wrappers/": COMMON,
    "src/lib/os/": COMMON,
    "src/lib/gpu/": [*COMMON, "src/lib/os/"],
    "src/lib/registry/": [*COMMON, "src/names/", "src/lib/os/"],
    "src/lib/send/": [*COMMON, "src/lib/os/", "src/lib/gpu/"],
    "src/lib/engine/": [*COMMON, "src/lib/os/", "src/lib/gpu/", "src/lib/registry/", "src/lib/send/"],
    "src/lib/api/": [*COMMON, "src/lib/engine/"],
    "src/lib/repair/": [*COMMON, "src/names/", "src/lib/os/"],
    "src/tool/util/": ["src/names/"],
    "src/tool/elf/": ["src/tool/util/"],
    "src/tool/device/": [*TOOL_COMMON, "src/tool/elf/"],
    "src/tool/run/journal.": ["src/tool/util/"],
    "src/tool/observer/": ["include/", *TOOL_COMMON, "src/tool/device/", "src/tool/run/journal."],
    "src/tool/inputs/": [*TOOL_COMMON, "src/tool/elf/", "src/tool/device/"],
    "src/tool/host/": ["include/", *TOOL_COMMON, "src/tool/elf/", "src/tool/device/"],
    "src/tool/host/x86_64/": ["include/", *TOOL_COMMON, "src/tool/elf/", "src/tool/host/"],
    "src/tool/facts/": ["include/", *TOOL_COMMON, "src/tool/device/", "src/tool/inputs/", "src/tool/host/"],
    "src/tool/run/": [*TOOL_COMMON, "src/tool/device/", "src/tool/run/journal.", "src/tool/inputs/", "src/tool/host/", "src/tool/facts/"],
    "src/tool/rules/": [*TOOL_COMMON, "src/tool/facts/", "src/tool/run/"],
    "src/tool/report/": [*TOOL_COMMON, "src/tool/facts/", "src/tool/rules/"],
    "src/tool/source/": ["src/tool/util/"],
    "src/tool/fix/": [*TOOL_COMMON, "src/tool/facts/", "src/tool/rules/", "src/tool/report/", "src/tool/source/"],
    "src/tool/cli/": [*TOOL_COMMON, "src/tool/facts/", "src/tool/rules/", "src/tool/report/", "src/tool/source/", "src/tool/fix/"],
}


@dataclass(frozen=True)
class Seam:
    """Under `within`, only files under `allowed` may have code that matches `pattern`, as `example` does."""

    what: str
    within: str
    allowed: tuple[str, ...]
    pattern: str
    example: str


SEAMS = [
    Seam(
        what="a GPU maker's name",
        within="src/lib/",
        allowed=("src/lib/gpu/", "src/lib/repair/", "src/lib/wrappers/"),
        pattern=r'^[^"]*\b((cuda|hip|cu)[A-Z]|CU[a-z]|CU_|CUDA_)\w*|#include <(cuda|hip)',
        example="CUstream stream = nullptr;",
    ),
    Seam(
        what="a header of the system",
        within="src/lib/",
        allowed=("src/lib/os/", "src/lib/gpu/", "src/lib/repair/", "src/lib/wrappers/"),
        pattern=r"#include <(?!cuconst/)[\w/]+\.h>",
        example="#include <dlfcn.h>",
    ),
    Seam(
        what="a compiler's macro or attribute",
        within="include/",
        allowed=tuple(f"include/cuconst/detail/{name}.hpp" for name in ("config", "no_extern", "signature", "startup")),
        pattern=r"__attribute__|__declspec|__builtin_|__(clang|GNUC|CUDACC|CUDACC_RDC|HIP|PRETTY_FUNCTION)__|_MSC_VER",
        example="#ifdef __clang__",
    ),
    Seam(
        what="ELF or DWARF",
        within="src/tool/",
        allowed=ELF_READERS,
        pattern=r"\b(G?Elf|Dwarf|elf_|dwarf_|SH[TFN]_|ST[TB]_|R_X86_64|DW_)\w*|(\.|->)elf\b|elf\w*\.h|dwarf\.h|elfutils/",
        example="Elf64_Shdr header;",
    ),
    Seam(
        what="the name of an ELF section",
        within="src/tool/",
        allowed=ELF_READERS,
        pattern=r'"(\.(text|got|nv|rodata|data|bss|eh_frame|init_array|debug|rel)|__nv_(relfatbin|managed))',
        example='bool is_table = name == ".got";',
    ),
    Seam(
        what="x86 registers or instructions",
        within="src/tool/",
        allowed=("src/tool/host/x86_64/",),
        pattern=r"\b(r[abcd]x|r[sd]i|r[sb]p|r[89]|r1[0-5])\b|Zydis|x86_64::",
        example="value first = state[rdi];",
    ),
    Seam(
        what="CUDA's or CUPTI's headers",
        within="src/tool/",
        allowed=("src/tool/observer/",),
        pattern=r"#include <(cuda|cupti)\w*\.h>",
        example="#include <cuda.h>",
    ),
    Seam(
        what="a demangler other than that of src/names",
        within="src/tool/",
        allowed=(),
        pattern=r"cxxabi|__cxa_demangle",
        example="#include <cxxabi.h>",
    ),
    Seam(
        what="a library that is slow to compile",
        within="src/tool/",
        allowed=("src/tool/cli/main.cpp", "src/tool/report/json.cpp", "src/tool/run/journal.cpp"),
        pattern=r"#include <(CLI|nlohmann)/",
        example="#include <nlohmann/json.hpp>",
    ),
]

# Texts by their path from the root.
Sources = dict[str, str]


def read_sources() -> Sources:
    files = (file for folder in INCLUDE_FOLDERS for file in sorted((ROOT / folder).rglob("*")))
    return {file.relative_to(ROOT).as_posix(): file.read_text() for file in files if file.suffix in SUFFIXES}


def layer_of(path: str) -> str | None:
    fitting = [layer for layer in LAYERS if path.startswith(layer)]
    return max(fitting, key=len) if fitting else None


def code_lines(text: str) -> list[tuple[int, str]]:
    """Numbered lines without their // comments, which may speak of anything."""
    string_or_comment = re.compile(r'("(?:\\.|[^"\\])*")|//.*')
    return [(number, string_or_comment.sub(r"\1", line)) for number, line in enumerate(text.splitlines(), 1)]


def included_file(line: str, including: str, sources: Sources) -> str | None:
    """Nothing for a line that includes none of the project's files."""
    match = re.match(r'\s*#\s*include\s*["<](.*)[">]', line)
    if match is None:
        return None
    candidates = (os.path.normpath(f"{folder}/{match[1]}") for folder in [os.path.dirname(including), *INCLUDE_FOLDERS])
    return next((path for path in candidates if path in sources), None)


def breaches_in(path: str, sources: Sources) -> list[str]:
    layer = layer_of(path)
    found = []
    if layer is None and path.startswith(tuple(COVERED)):
        found.append(f"{path}: belongs to no layer")
    seams = [seam for seam in SEAMS if path.startswith(seam.within) and not path.startswith(seam.allowed)]
    for number, line in code_lines(sources[path]):
        included = included_file(line, path, sources)
        if layer is not None and included is not None and layer_of(included) not in [layer, *LAYERS[layer]]:
            found.append(f"{path}:{number}: {layer} may not include {included}")
        found += [f"{path}:{number}: uses {seam.what}" for seam in seams if re.search(seam.pattern, line)]
    return found


def faults_of_tables(sources: Sources) -> list[str]:
    found = []
    for position, (layer, used) in enumerate(LAYERS.items()):
        earlier = list(LAYERS)[:position]
        found += [f"{layer} includes {other}, which is not listed before it" for other in used if other not in earlier]
    places = [*LAYERS, *(place for seam in SEAMS for place in (seam.within, *seam.allowed))]
    return found + [f"{place} has no file" for place in places if not any(path.startswith(place) for path in sources)]


def unnoticed_plants(sources: Sources) -> list[str]:
    plants = [(f"{folder}new_layer/planted.cpp", "") for folder in COVERED if folder not in LAYERS]
    for layer, used in LAYERS.items():
        for other in set(LAYERS) - {layer, *used}:
            target = next(path for path in sources if layer_of(path) == other)
            plants.append((f"{layer}planted.cpp", f'#include "{target.split("/", 1)[1]}"'))
    for seam in SEAMS:
        outside = next(path for path in sources if path.startswith(seam.within) and not path.startswith(seam.allowed))
        plants.append((outside, seam.example))
    return [f"unnoticed in {path}: {text}" for path, text in plants if not breaches_in(path, {**sources, path: text})]


def main() -> None:
    sources = read_sources()
    problems = faults_of_tables(sources) or unnoticed_plants(sources)
    problems += [breach for path in sources for breach in breaches_in(path, sources)]
    if problems:
        sys.exit("\n".join(problems))
    print(f"{len(LAYERS)} layers and {len(SEAMS)} seams hold")


if __name__ == "__main__":
    main()
