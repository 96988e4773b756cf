"""service -> api -> lib, with one home for each third-party library."""
import re
import subprocess

import pytest

from harness import BUILD, ROOT

SOURCES = [path for folder in ("lib", "api", "service")
           for path in ROOT.glob(f"{folder}/**/*.[ch]")]


@pytest.mark.parametrize("header, homes", [
    ("hwloc", ("lib/src/machine/topology_hwloc.c",)),
    ("jansson", ("api/src/", "api/endpoints/", "api/import/")),
    ("microhttpd", ("service/",)),
    ("hiredis", ("service/stats/redis_link.",)),
    ("sys/socket", ("service/",)),
    ("api/", ("api/", "service/")),
    (r"\.\./", ()),
])
def test_a_header_is_included_only_in_its_home(header, homes):
    users = [str(path.relative_to(ROOT)) for path in SOURCES
             if re.search(rf'^#include [<"]{header}', path.read_text(), re.M)]
    assert [user for user in users if not user.startswith(homes)] == []


def test_the_library_exports_only_its_own_prefix():
    listed = subprocess.check_output(["nm", "--defined-only", "--extern-only", "--format=posix",
                                      BUILD / "lib/libfedplan.a"], text=True)
    names = re.findall(r"^(\w+) [A-Z] ", listed, re.M)
    assert "fp_plan_pool" in names
    assert [name for name in names if not name.startswith(("fp_", "__odr_asan"))] == []
