"""Usage: bundle.py WHEEL FOLDER [CONDA_PREFIX]

Copies the engine's wheel to FOLDER, with each library that it needs beyond glibc, and their
notices. auditwheel would leave out those that most machines have, such as zlib and libstdc++.
"""
import json
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

GLIBC = re.compile(r"lib(c|m|dl|rt|pthread|resolv|util)\.so\.\d+|ld-linux.*")


class Origin(NamedTuple):
    """The package that a library came from."""

    name: str
    version: str
    source: str
    notices: list[Path]


def output_of(*command: str | Path, **variables: str) -> str:
    return subprocess.check_output(command, text=True,
                                   env={**os.environ, "LC_ALL": "C", **variables})


def libraries_of(program: Path, prefix: Path | None) -> dict[str, Path]:
    listing = output_of("ldd", program, LD_LIBRARY_PATH=str(prefix / "lib") if prefix else "")
    if "not found" in listing:
        sys.exit(f"A library of the engine is missing:\n{listing}")
    return {name: Path(path).resolve()
            for name, path in re.findall(r"^\s*([^\s/]+) => (.+) \(", listing, re.MULTILINE)
            if not GLIBC.fullmatch(name)}


def debian_origin(library: Path) -> Origin:
    name = output_of("dpkg-query", "--search", f"*/{library.parent.name}/{library.name}")
    name = name.partition(": ")[0]
    columns = "--showformat=${Package} ${source:Version} ${source:Package}"
    package, version, source = output_of("dpkg-query", "--show", columns, name).split()
    notice = Path("/usr/share/doc", package, "copyright")
    # Debian's notices refer to the usual licences, and do not hold them.
    texts = set(re.findall(r"/usr/share/common-licenses/[\w.-]*\w", notice.read_text()))
    return Origin(package, version, f"apt-get source {source}={version}",
                  [notice, *(Path(text) for text in sorted(texts) if os.path.isfile(text))])


def conda_origin(library: Path, prefix: Path) -> Origin:
    for record in prefix.glob("conda-meta/*.json"):
        package = json.loads(record.read_text())
        if str(library.relative_to(prefix)) in package["files"]:
            folder = Path(package["link"]["source"])
            notices = [*folder.glob("info/licenses/**/*"), *folder.glob("share/licenses/**/*")]
            return Origin(package["name"], package["version"],
                          f"see the recipe in conda-forge's {record.stem} ({package['license']})",
                          [notice for notice in notices if notice.is_file()])
    sys.exit(f"No package in {prefix} holds {library}")


def write_notices(folder: Path, origins: dict[str, Origin]) -> None:
    lines = ["fedplan_engine/lib holds these libraries, unchanged. You may replace them there.", ""]
    for library, origin in sorted(origins.items()):
        if not origin.notices:
            sys.exit(f"{origin.name} has no notice to pass on with {library}")
        (folder / origin.name).mkdir(parents=True, exist_ok=True)
        for notice in origin.notices:
            shutil.copyfile(notice, folder / origin.name / notice.name)
        lines.append(f"{library}: {origin.name} {origin.version}. Notices: {origin.name}/. "
                     f"Source: {origin.source}")
    (folder / "NOTICE").write_text("\n".join(lines) + "\n")


def glibc_needed(files: list[Path]) -> int:
    """The minor version of the newest glibc whose symbols the files use."""
    listing = output_of("readelf", "--version-info", *files)
    return max(map(int, re.findall(r"Name: GLIBC_2\.(\d+)", listing)))


def bundle(wheel: Path, folder: Path, prefix: Path | None, scratch: Path) -> None:
    output_of(sys.executable, "-m", "wheel", "unpack", "--dest", scratch, wheel)
    [tree] = scratch.iterdir()
    [metadata] = tree.glob("*.dist-info")
    program = tree / "fedplan_engine/fedplan"
    libraries = libraries_of(program, prefix)
    if prefix:  # conda's compiler adds its own folder, which other machines must not search.
        output_of("patchelf", "--force-rpath", "--set-rpath", "$ORIGIN/lib", program)
    program.with_name("lib").mkdir()
    for name, library in libraries.items():
        shutil.copy(library, program.with_name("lib") / name)
    write_notices(metadata / "licenses", {
        name: conda_origin(library, prefix) if prefix else debian_origin(library)
        for name, library in libraries.items()})
    minor = glibc_needed([program, *libraries.values()])
    description = metadata / "WHEEL"
    tag = f"py3-none-manylinux_2_{minor}_{platform.machine()}"
    description.write_text(re.sub(r"Tag: .*", f"Tag: {tag}", description.read_text()))
    output_of(sys.executable, "-m", "wheel", "pack", "--dest-dir", folder, tree)
    print(f"The wheels in {folder} need glibc 2.{minor} or later.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        bundle(Path(sys.argv[1]), Path(sys.argv[2]),
               Path(sys.argv[3]).resolve() if sys.argv[3:] else None, Path(temporary))
