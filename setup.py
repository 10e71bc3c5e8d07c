"""Build the Cython extensions. Everything else is declared in pyproject.toml."""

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
# Cython 3.3.2 leaves out a macro that bytearray.append needs in an extension that shares.
apart = [extension for extension in extensions if extension.name == "gensim_glove._words"]
extensions = [extension for extension in extensions if extension not in apart]

setup(
    ext_modules=cythonize(
        [Extension(SHARED, [], extra_compile_args=FLAGS), *extensions],
        build_dir="build/cython",
        include_path=[str(SOURCES)],
        shared_utility_qualified_name=SHARED,
    )
    + cythonize(apart, build_dir="build/cython", include_path=[str(SOURCES)]),
    options={"build_ext": {"parallel": True}},
)
