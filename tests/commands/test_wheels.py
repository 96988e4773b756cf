"""The engine's wheel stands alone, and says what it holds."""
import os
import re
import subprocess

from harness import ROOT


def test_the_engine_needs_nothing_but_glibc_and_has_each_librarys_notice(installed):
    [folder] = installed.glob("lib/python*/site-packages/fedplan_engine")
    [notices] = folder.parent.glob("fedplan_engine-*.dist-info/licenses")
    listing = subprocess.check_output(["ldd", folder / "fedplan"], text=True)
    libraries = dict(re.findall(r"(\S+) => (\S+)", listing))
    outside = {name.split(".")[0] for name, path in libraries.items() if str(folder) not in path}
    assert outside <= {"libc", "libm", "libdl", "libpthread", "librt"}
    noted = dict(re.findall(r"(\S+): .* Notices: (\S+)/", (notices / "NOTICE").read_text()))
    assert set(noted) == set(os.listdir(folder / "lib")) >= {"libjansson.so.4"}
    assert all(any((notices / name).iterdir()) for name in noted.values())
    assert "manylinux_2_" in (notices.parent / "WHEEL").read_text()


def test_the_package_plans_and_the_command_calls_with_nothing_on_the_path(installed):
    def output_of(*command, **options):
        return subprocess.check_output(command, text=True, env={"PATH": ""}, cwd="/", **options)

    program = ("import fedplan, fedplan.flower, sys\n"
               "print(fedplan.Client.local().pool_size(nodes=[{'num_cpus': 6}])['pool_size'],"
               " {'rich', 'flwr'} & set(sys.modules))")
    assert output_of(installed / "bin/python", "-c", program) == "6 set()\n"
    assert '"pus":4' in output_of(installed / "bin/fedplan", "call", "/v1/topology",
                                  input='{"topology": {"synthetic": "core:2 pu:2"}}')


def test_a_build_from_source_names_each_missing_library(tmp_path):
    build = subprocess.run(["cmake", "-S", ROOT / "deploy/python", "-B", tmp_path], text=True,
                           capture_output=True, env={**os.environ, "PKG_CONFIG_LIBDIR": tmp_path})
    assert build.returncode != 0 and "apt install libmicrohttpd-dev libjansson-dev" in build.stderr
