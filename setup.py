"""Build the Cython extensions. Everything else is declared in pyproject.toml."""

import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

SOURCES = Path("cython_ext")
# No -march=native (wheels must run on other CPUs) and no -ffast-math (it would hide divergence).
FLAGS = ["/O2"] if sys.platform == "win32" else ["-O3", "-g0", "-fno-math-errno", "-fno-trapping-math"]

extensions = [
    Extension(
        f"gensim_glove.{source.stem}",
        [source.as_posix()],
        include_dirs=[str(SOURCES)],
        depends=[header.as_posix() for header in sorted(SOURCES.glob("*.h"))],
        extra_compile_args=FLAGS,
    )
    for source in sorted(SOURCES.glob("*.pyx"))
]

setup(ext_modules=cythonize(extensions, build_dir="build/cython", include_path=[str(SOURCES)]))
