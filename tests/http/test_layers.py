"""service -> api -> lib, no circles inside a layer, and one home for each third-party library."""
import graphlib
import re
import subprocess
from collections import Counter, defaultdict

import pytest

from harness import BUILD, ROOT

SOURCES = [path.relative_to(ROOT) for folder in ("lib", "api", "service")
           for path in ROOT.glob(f"{folder}/**/*.[ch]")]
INCLUDE_ROOTS = {"lib": ["lib/src"], "api": ["api", "api/src"], "service": ["service"]}
MOST_FILES_IN_A_FOLDER = 20


@pytest.mark.parametrize("header, homes", [
    ("hwloc", ("lib/src/machine/topology_hwloc",)),
    ("jansson", ("api/src/", "api/endpoints/", "api/import/")),
    (r"yaml\.h>", ("api/import/yaml/",)),
    ("microhttpd", ("service/",)),
    ("hiredis", ("service/stats/redis_link.",)),
    ("sys/socket", ("service/",)),
    ("api/", ("api/", "service/")),
    (r"\.\./", ()),
])
def test_a_header_is_included_only_in_its_home(header, homes):
    users = [str(path) for path in SOURCES
             if re.search(rf'^#include [<"]{header}', (ROOT / path).read_text(), re.M)]
    assert [user for user in users if not user.startswith(homes)] == []


def private_includes(path):
    folders = [ROOT / path.parent, *(ROOT / root for root in INCLUDE_ROOTS[path.parts[0]])]
    for name in re.findall(r'^#include "(.+)"', (ROOT / path).read_text(), re.M):
        found = next(folder / name for folder in folders if (folder / name).exists())
        yield found.relative_to(ROOT)


def room_of(path):
    """A folder, with the folders inside it. In lib, that is one level further down."""
    return "/".join(path.parent.parts[:3 if path.parts[0] == "lib" else 2])


def assert_no_circle(uses):
    graphlib.TopologicalSorter({user: used - {user} for user, used in uses.items()}).prepare()


def test_no_folders_include_each_other():
    uses = defaultdict(set)
    for path in SOURCES:
        uses[room_of(path)] |= {room_of(header) for header in private_includes(path)}
    assert "api/import" in uses["api/endpoints"]
    assert_no_circle(uses)


def test_no_files_call_each_other():
    objects = [path for layer in INCLUDE_ROOTS for path in BUILD.glob(f"{layer}/**/*.c.o")
               if ROOT.joinpath(layer, *path.with_suffix("").relative_to(BUILD).parts[3:]).exists()]
    listed = subprocess.check_output(["nm", "--extern-only", "--portability", "-A", *objects],
                                     text=True)
    symbols = re.findall(r"^(.+): (\w+) ([A-Z])", listed, re.M)
    homes = {name: file for file, name, kind in symbols if kind != "U"}
    uses = defaultdict(set)
    for file, name, kind in symbols:
        # The routes are data: the frame finds endpoints through them, and /stats lists them.
        if kind == "U" and name in homes and not name.startswith("api_route"):
            uses[file].add(homes[name])
    assert len(uses) > 100
    assert_no_circle(uses)


def test_no_folder_is_crowded():
    counts = Counter(str(path.parent) for path in SOURCES if "include" not in path.parts)
    assert [folder for folder in counts if counts[folder] > MOST_FILES_IN_A_FOLDER] == []


def test_no_private_header_has_a_public_ones_name():
    for layer in ("lib", "api"):
        headers = [path for path in SOURCES if path.parts[0] == layer and path.suffix == ".h"]
        public = {path.name for path in headers if "include" in path.parts}
        private = {path.name for path in headers if "include" not in path.parts}
        assert public & private == set()
