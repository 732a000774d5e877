"""Builds the C library for pip with configure and make, against the MPI that MPICC names."""

import os
import re
import subprocess
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

TOP = Path(__file__).resolve().parent


class BuildLibrary(build_ext):
    def get_ext_filename(self, name):
        return name.replace(".", "/") + ".so"

    def build_extension(self, extension):
        folder = Path(self.build_temp)
        folder.mkdir(parents=True, exist_ok=True)
        if not (TOP / "configure").exists():
            subprocess.run(["sh", TOP / "autogen.sh"], check=True)
        subprocess.run(["sh", TOP / "configure", "--disable-fortran"], cwd=folder, check=True)
        # An earlier build here may have used another MPI.
        subprocess.run(["make", "-s", "clean"], cwd=folder, check=True)
        jobs = len(os.sched_getaffinity(0))
        subprocess.run(["make", f"-j{jobs}", "libbindmap-python.la"], cwd=folder, check=True)
        target = self.get_ext_fullpath(extension.name)
        self.mkpath(os.path.dirname(target))
        self.copy_file(str(folder / ".libs/libbindmap-python.so"), target)


setup(
    version=re.search(r"AC_INIT\(\[bindmap\], \[(.*?)\]", (TOP / "configure.ac").read_text())[1],
    ext_modules=[Extension("bindmap.libbindmap-python", sources=[])],
    cmdclass={"build_ext": BuildLibrary},
)
