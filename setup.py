"""Build the Cython extensions. Everything else is declared in pyproject.toml."""

import os
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

SOURCES = Path("cython_ext")
# Cython's own code for memory views goes here. A copy in each extension would double the time of a build.
SHARED = "gensim_glove._cyutility"
# No -march=native (wheels must run on other CPUs) and no -ffast-math (it would hide divergence).
FLAGS = ["-O3", "-g0", "-fno-math-errno", "-fno-trapping-math", "-Werror=implicit-function-declaration"]
if sys.platform == "win32":
    FLAGS = ["/O2"]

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

setup(
    ext_modules=cythonize(
        [Extension(SHARED, [], extra_compile_args=FLAGS), *extensions],
        build_dir="build/cython",
        nthreads=os.cpu_count() if sys.platform == "linux" else 0,  # Elsewhere each process would run this file anew.
        include_path=[str(SOURCES)],
        shared_utility_qualified_name=SHARED,
    ),
    options={"build_ext": {"parallel": True}},
)
