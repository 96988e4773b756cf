"""From a clone of the last commit to an install and a .deb, each used outside the checkout."""
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from harness import ROOT
from harness.server import Server, environment

CONSUMER = """cmake_minimum_required(VERSION 3.22)
project(consumer C)
find_package(fedplan 0.1 REQUIRED)
add_executable(example example.c)
target_link_libraries(example fedplan::fedplan)
"""


def packages():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def shell(command, **settings):
            return subprocess.check_output(command, shell=True, cwd=folder, text=True,
                                           env=environment(**settings))

        shell(f"git clone -q '{ROOT.as_uri()}' clone && cmake -S clone -B clone/b -G Ninja "
              "-DBUILD_TESTING=OFF && cmake --build clone/b && cpack --config "
              "clone/b/CPackConfig.cmake && cmake --install clone/b --prefix installed && "
              "dpkg-deb -x fedplan_*.deb unpacked")
        shutil.rmtree(folder / "clone")
        depends = re.sub(r" \(.*?\)", "", shell("dpkg-deb -f fedplan_*.deb Depends").strip())
        libraries = ("microhttpd", "jansson", "hwloc", "hiredis", "yaml")
        yield ("The .deb depends on", depends,
               all(library in depends for library in libraries) and "-dev" not in depends)
        program = shell("readelf --wide --dynamic --dyn-syms --segments unpacked/usr/bin/fedplan")
        signs = ("PIE", "GNU_RELRO", "BIND_NOW", "__stack_chk_fail", "printf_chk")
        found = [sign for sign in signs if sign in program]
        yield "The .deb's program is hardened with", ", ".join(found), len(found) == len(signs)

        example = re.search(r"```c\n(.*?)```", (ROOT / "docs/library.md").read_text(), re.S)[1]
        (folder / "example.c").write_text(example)
        (folder / "CMakeLists.txt").write_text(CONSUMER)
        for what, prefix in (("`cmake --install`", "installed"), ("the .deb", "unpacked/usr")):
            with Server(program=folder / prefix / "bin/fedplan") as server:
                plan = server.post("/v1/pool-size", {"nodes": [{"num_cpus": 6}]}).json
                serves = plan["pool_size"] == 6 and server.get("/").status == 200
            printed = shell(
                "cc example.c $(pkg-config --cflags --libs fedplan) && ./a.out && rm -rf b && "
                "cmake -S . -B b -G Ninja >/dev/null && cmake --build b >/dev/null && b/example",
                PKG_CONFIG_PATH=str(next((folder / prefix).glob("lib*/**/pkgconfig"))),
                CMAKE_PREFIX_PATH=str(folder / prefix))
            yield (f"From {what}, outside the checkout",
                   "serves a plan; a C program links by pkg-config and by CMake",
                   serves and printed == "48 clients, limited by num_gpus\n" * 2)
