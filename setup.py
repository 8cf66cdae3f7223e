"""Compile every .pyx file of the package, with OpenMP where the compiler has it."""

import os
import tempfile
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import CompileError, LinkError

CHECKED = os.environ.get("SENTIFAST_BOUNDSCHECK") == "1"
PACKAGE = Path("sentifast")
SHARED = "sentifast._cython"  # Cython's own support code, which every module would otherwise compile for itself
# (compile, link): GCC and LLVM, then Apple's Clang with libomp.
OPENMP_FLAGS = [(["-fopenmp"], ["-fopenmp"]), (["-Xpreprocessor", "-fopenmp"], ["-lomp"])]
OPENMP_PROBE = "#include <omp.h>\nint main(void) { return omp_pause_resource_all(omp_pause_hard); }\n"


class BuildWithOpenMP(build_ext):
    def openmp_flags(self) -> tuple[list[str], list[str]]:
        with tempfile.TemporaryDirectory() as folder:
            source = Path(folder, "probe.c")
            source.write_text(OPENMP_PROBE)
            for compile_flags, link_flags in OPENMP_FLAGS:
                try:
                    objects = self.compiler.compile([str(source)], folder, extra_postargs=compile_flags)
                    self.compiler.link_executable(objects, "probe", folder, extra_postargs=link_flags)
                except CompileError, LinkError:
                    continue
                return compile_flags, link_flags
        self.warn("this compiler has no OpenMP 5: sentifast will run on one thread")
        return [], []

    def build_extensions(self) -> None:
        compile_flags, link_flags = self.openmp_flags()
        for extension in self.extensions:
            extension.extra_compile_args += compile_flags
            extension.extra_link_args += link_flags
        self.parallel = self.parallel or os.cpu_count()
        super().build_extensions()


extensions = [
    Extension(
        ".".join(source.with_suffix("").parts),
        [str(source)],
        include_dirs=[str(source.parent), str(PACKAGE / "kernels")],
        depends=[str(header) for header in PACKAGE.rglob("*.h")],
        extra_compile_args=["-O3", "-g0", "-ffp-contract=fast", "-fno-math-errno", "-falign-loops=64"],
    )
    for source in sorted(PACKAGE.rglob("*.pyx"))
]
directives = {
    "language_level": 3,
    "boundscheck": CHECKED,
    "initializedcheck": CHECKED,
    "wraparound": False,
    "cdivision": True,
}
shared = Extension(SHARED, [], extra_compile_args=["-g0"])
setup(
    ext_modules=cythonize(
        [*extensions, shared], build_dir="build", compiler_directives=directives, shared_utility_qualified_name=SHARED
    ),
    cmdclass={"build_ext": BuildWithOpenMP},
)
