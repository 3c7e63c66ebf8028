"""The two names of PyTorch's module that the manual's recipe uses, since PyTorch takes gigabytes.

Like PyTorch's, they compile .cu files with nvcc and the rest with the C++ compiler, from another folder than the
project's, and link with the C++ compiler against the shared CUDA runtime.
"""

import os
import subprocess
import sysconfig
from pathlib import Path
from typing import Any

from setuptools import Extension  # type: ignore
from setuptools.command.build_ext import build_ext  # type: ignore


def CUDAExtension(name: str, sources: list[str], include_dirs: list[str], **rest: Any) -> Any:
    folders = [*include_dirs, os.environ["CUDA_INCLUDE"], sysconfig.get_path("include")]
    return Extension(name, sources, include_dirs=folders, libraries=["cudart"], language="c++", **rest)


class BuildExtension(build_ext):  # type: ignore
    def build_extension(self, extension: Any) -> None:
        folder = Path(self.build_temp).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        for source in (Path(each).resolve() for each in extension.sources):
            compiler = ["nvcc", "-Xcompiler"] if source.suffix == ".cu" else ["c++"]
            includes = [f"-I{each}" for each in extension.include_dirs]
            subprocess.run([*compiler, "-fPIC", "-std=c++17", *includes, "-c", source], cwd=folder, check=True)
            extension.extra_objects.append(f"{folder / source.stem}.o")
        self.compiler.link_shared_object(
            extension.extra_objects,
            self.get_ext_fullpath(extension.name),
            libraries=extension.libraries,
            extra_postargs=extension.extra_link_args,
            target_lang=extension.language,
        )
