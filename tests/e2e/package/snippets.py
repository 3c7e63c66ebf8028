"""Compiles or runs each fenced block of the README and docs/, by its language, and follows each link.

usage: snippets.py ROOT [NAME]   With a NAME, it only prints that block.

The C++ of a page also runs, if pages/ has a main function for it.

A comment on the line before a block changes that:
  <!-- new file -->        the C++ blocks of a page are one file, and this begins another
  <!-- output of CASE -->  the block is a command and lines of its output, for a program in tests/cases
  <!-- run by SCRIPT -->   that script covers it
  <!-- run by SCRIPT as NAME -->   and takes the text from the page, with `snippet NAME`
"""

import re
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
BLOCK = re.compile(r"^(?:<!-- ([^\n]*) -->\n)?```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
PROJECT = """cmake_minimum_required(VERSION 3.25)
project(snippets LANGUAGES CXX)
find_package(cuconst REQUIRED)
add_executable(app ../by_name/main.cpp)
add_library(plugin MODULE ../by_name/main.cpp)
"""


def shell(command: str) -> None:
    subprocess.run(["bash", "-euc", command], check=True)


def compile_cuda(source: str) -> None:
    Path("snippet.cu").write_text(source)
    shell("nvcc -Werror all-warnings -Xcompiler -ffunction-sections $(pkg-config --cflags cuconst) -c snippet.cu")


def run_on_fake(source: str) -> None:
    compile_cuda(source)
    # Functions that main does not call may need more than the fake has.
    link = f'nvcc "{Path.cwd()}/snippet.o" $(pkg-config --libs cuconst) -Xlinker --gc-sections'
    shell(f'. "{HERE}/lib.sh"; use_fake; {link}; ./a.out')


def check_diff(text: str) -> None:
    for line in text.splitlines():
        twin = {"-": "broken", "+": "manager"}.get(line[:1])
        if twin and not any(line[1:] in file.read_text() for file in Path(twin).iterdir()):
            sys.exit(f"examples/{twin} lacks: {line}")


def check_output(case: Path, text: str) -> None:
    command, *lines = text.splitlines()
    # The case plays its trace, so `cuconst run` needs no GPU.
    script = f'. "$CUCONST_SOURCE/tests/e2e/run/lib.sh"; use_traced_case {case.name} build; {command[2:]}'
    printed = subprocess.run(["bash", "-c", script], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True).stdout
    for line in lines:
        if line not in printed.replace(f"{case}/", ""):
            sys.exit(f"'{command}' did not print: {line}\n{printed}")


def check_links(page: Path) -> None:
    for name, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text()):
        headings = re.findall(r"^#+ (.*)", (page.parent / name if name else page).read_text(), re.MULTILINE)
        if anchor and anchor not in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]:
            sys.exit(f"{page.name}: {name} has no heading {anchor}")


def pages(root: Path) -> list[Path]:
    return [root / "README.md", *sorted((root / "docs").glob("*.md"))]


def named_block(root: Path, name: str) -> str:
    found = [text for page in pages(root) for note, _, text in BLOCK.findall(page.read_text()) if note.endswith(f" as {name}")]
    if len(found) != 1:
        sys.exit(f"the manual has {len(found)} blocks named {name}")
    return str(found[0])


def check_script(root: Path, note: str) -> None:
    script, _, name = note.removeprefix("run by ").partition(" as ")
    text = (root / script).read_text()
    if name and not re.search(rf"snippet {name}(?![\w-])", text):
        sys.exit(f"{script} does not take the block {name}")


def main(root: Path) -> None:
    project = PROJECT
    for page in pages(root):
        check_links(page)
        sources = [""]
        for note, language, text in BLOCK.findall(page.read_text()):
            if note.startswith("run by "):
                check_script(root, note)
            elif note.startswith("output of "):
                check_output(root / "tests/cases" / note.split()[-1], text)
            elif language == "cpp":
                sources += [""] if note == "new file" else []
                sources[-1] += text
            elif language == "cmake":
                project += text
            elif language == "sh":
                shell(text)
            elif language == "diff":
                check_diff(text)
            elif language != "text":
                sys.exit(f"{page.name}: nothing tests this block:\n{text}")
        caller = HERE / "pages" / f"{page.stem}.cu"
        if caller.exists():
            run_on_fake(sources.pop(0) + caller.read_text())
        for source in filter(None, sources):
            compile_cuda(source)
    Path("project").mkdir()
    Path("project/CMakeLists.txt").write_text(project)
    shell("cmake -S project -B project/build")


if __name__ == "__main__":
    if len(sys.argv) > 2:
        sys.stdout.write(named_block(Path(sys.argv[1]), sys.argv[2]))
    else:
        main(Path(sys.argv[1]))
