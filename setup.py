"""Builds the C library and the command for pip, against the MPI that MPICC names."""

import os
import re
import shutil
import subprocess
from fnmatch import fnmatch
from pathlib import Path

from setuptools import Command, Extension, setup
from setuptools.command.build_ext import build_ext

TOP = Path(__file__).resolve().parent

# A wheel can be installed anywhere, so the build has a prefix that no installation uses.
PREFIX = "/nonexistent/bindmap"

# The files of `make install` that the command needs, as patterns from the prefix. It finds them by
# relative paths, so they work in any environment.
COMMAND_FILES = ["bin/*", "libexec/*", "lib/libbindmap-preload.so", "lib/bindmap/backends-*"]


class BuildLibrary(build_ext):
    """Installs all of bindmap in a staging folder, and takes the package's library from there."""

    def staging_folder(self):
        return Path(self.build_temp).resolve() / "staged"

    def staged_prefix(self):
        return self.staging_folder() / PREFIX.lstrip("/")

    def get_ext_filename(self, name):
        return name.replace(".", "/") + ".so"

    def build_extension(self, extension):
        folder = Path(self.build_temp)
        folder.mkdir(parents=True, exist_ok=True)
        if not (TOP / "configure").exists():
            subprocess.run(["sh", TOP / "autogen.sh"], check=True)
        options = ["--disable-fortran", f"--prefix={PREFIX}", f"--libdir={PREFIX}/lib"]
        subprocess.run(["sh", TOP / "configure", *options], cwd=folder, check=True)
        jobs = len(os.sched_getaffinity(0))
        shutil.rmtree(self.staging_folder(), ignore_errors=True)
        subprocess.run(["make", f"-j{jobs}"], cwd=folder, check=True)
        staging = f"DESTDIR={self.staging_folder()}"
        subprocess.run(["make", "install", staging], cwd=folder, check=True)
        library = self.staged_prefix() / "lib/bindmap/python/bindmap/libbindmap-python.so"
        target = self.get_ext_fullpath(extension.name)
        self.mkpath(os.path.dirname(target))
        self.copy_file(str(library), target)


class InstallCommand(Command):
    """Puts the command's files in the wheel's data folder, which stands for the environment."""

    def initialize_options(self):
        self.install_dir = None

    def finalize_options(self):
        self.set_undefined_options("install", ("install_data", "install_dir"))
        self.prefix = self.get_finalized_command("build_ext").staged_prefix()

    def names(self):
        for path in sorted(self.prefix.rglob("*")):
            name = str(path.relative_to(self.prefix))
            if path.is_file() and any(fnmatch(name, pattern) for pattern in COMMAND_FILES):
                yield name

    def get_outputs(self):
        return [os.path.join(self.install_dir, name) for name in self.names()]

    def run(self):
        for name, target in zip(self.names(), self.get_outputs()):
            self.mkpath(os.path.dirname(target))
            self.copy_file(str(self.prefix / name), target)


setup(
    version=re.search(r"AC_INIT\(\[bindmap\], \[(.*?)\]", (TOP / "configure.ac").read_text())[1],
    ext_modules=[Extension("bindmap.libbindmap-python", sources=[])],
    data_files=[("bin", [])],  # without an entry, setuptools would skip install_data
    cmdclass={"build_ext": BuildLibrary, "install_data": InstallCommand},
)
