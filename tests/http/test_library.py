"""What the installed library promises: its symbols, C++, and its warning codes."""
import re
import subprocess

import pytest

from harness import BUILD, ROOT
from harness.cases import FILES, read_cases

HEADERS = sorted(ROOT.glob("lib/include/fedplan/*.h"))
PROMISED = (ROOT / "lib/public-symbols.txt").read_text().split()
CODES = re.findall(r"^    FP_WARNING_(\w+),",
                   (ROOT / "lib/include/fedplan/warnings.h").read_text(), re.M)
PRODUCT = "".join(path.read_text() for layer in ("lib", "api")
                  for path in ROOT.glob(f"{layer}/**/*.c"))


def symbols_of(file, *options):
    listed = subprocess.check_output(["nm", *options, "--extern-only", "--portability", file],
                                     text=True)
    return set(re.findall(r"^(\w+) [A-Z] ", listed, re.M))


def test_the_library_defines_only_its_own_prefix():
    defined = symbols_of(BUILD / "lib/libfedplan.a", "--defined-only")
    assert [name for name in defined if not name.startswith(("fp_", "__odr_asan"))] == []


def test_the_public_symbols_are_the_listed_ones():
    """Add a line for a new one. A line may never go."""
    code = re.sub(r"/\*.*?\*/", "", "".join(header.read_text() for header in HEADERS), flags=re.S)
    defined = symbols_of(BUILD / "lib/libfedplan.a", "--defined-only")
    assert sorted(defined & set(re.findall(r"\w+", code))) == PROMISED


def test_cpp_asks_for_each_symbol_by_its_c_name(tmp_path):
    source = "".join(f"#include <fedplan/{header.name}>\n" for header in HEADERS)
    source += "static_assert(FP_VERSION >= FP_VERSION_OF(0, 1, 0));\n"
    source += "void *all[] = {" + ", ".join(f"(void *)&{name}" for name in PROMISED) + "};\n"
    subprocess.run(["g++", "-std=c++17", "-Wall", "-Wextra", "-Werror", "-I", ROOT / "lib/include",
                    "-xc++", "-c", "-", "-o", tmp_path / "user.o"],
                   input=source, text=True, check=True)
    assert symbols_of(tmp_path / "user.o", "--undefined-only") == set(PROMISED)


def test_each_warning_comes_from_the_registry():
    assert re.findall(r'fp_(?:warn|warn_at|note)\([^;]*?,\s*"([a-z_]+)",\s*"', PRODUCT) == []
    assert set(re.findall(r"FP_CODE\((\w+)\)", PRODUCT)) == set(CODES)


def test_each_warning_is_met_by_a_test():
    met = {code for file in FILES for case in read_cases(file)
           for code in case.get("warns", []) + case.get("notes", [])}
    for suite in ROOT.glob("tests/lib/*.c"):
        met.update(re.findall(r'(?<!assert_false\()(?<!!)\bwarned\("(\w+)"\)', suite.read_text()))
    assert set(CODES) - met == set()


def test_each_warning_is_in_the_manual():
    listed = re.findall(r"^\| `(\w+)`", (ROOT / "docs/warnings.md").read_text(), re.M)
    assert sorted(listed) == sorted(CODES)


@pytest.mark.parametrize("field, compiles", [
    ('API_REALS("a", outer, reals, count)', True),
    ('API_COUNTS("a", outer, reals, count)', False),
    ('API_OBJECT("a", outer, one, inner_schema)', True),
    ('API_OBJECT("a", outer, count, inner_schema)', False),
    ('API_OBJECTS("a", outer, many, count, inner_schema)', True),
    ('API_OBJECTS("a", outer, reals, count, inner_schema)', False),
    ('API_POINTER("a", outer, many, inner_schema)', True),
    ('API_POINTER("a", outer, reals, inner_schema)', False),
])
def test_a_field_compiles_only_for_a_member_of_its_type(field, compiles):
    source = f"""#include "read/decode.h"
        typedef struct {{ double x; }} inner;
        typedef struct {{ inner one; const inner *many; double *reals; size_t count; }} outer;
        API_DECLARE_SCHEMA(inner_schema, inner);
        const api_field field = {field};"""
    result = subprocess.run(["gcc", "-fsyntax-only", "-I", ROOT / "lib/include",
                             "-I", ROOT / "api/src", "-xc", "-"],
                            input=source, text=True, capture_output=True)
    assert (result.returncode == 0) == compiles, result.stderr
