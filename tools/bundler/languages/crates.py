"""What Cargo says about a Rust solver: where it starts, and which crates it uses."""

import re
import subprocess
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from ahc022.bundler.project import StoredProject
from ahc022.tester.project.cargo import metadata


class Crate(NamedTuple):
    """A crate that starts at `source`. `uses` has its dependencies' ids, by their names."""

    package: str
    version: str
    origin: str
    """`path`, `git`, or the kind of a registry."""
    source: Path
    is_macro: bool
    features: list[str]
    uses: dict[str, str]


SOLVER = ""


def cargo_source(project: StoredProject) -> list[Path]:
    """The source of the Cargo target that the command plays, or that the build names."""
    if not re.search(r"\bcargo\b|\btarget/", " ".join([*project.build, *project.command])):
        return []
    programs = [project.place(project.folder, word) for word in project.command]
    built = [name for flag, name in pairwise(project.build) if flag in ("--bin", "--example")]
    manifests = _manifests(project, *programs, project.build_folder)
    for names in ([program.name for program in programs], built):
        for manifest in manifests:
            for package in metadata(manifest.parent, "--no-deps")["packages"]:
                for target in package["targets"]:
                    if target["name"] in names and "bin" in target["crate_types"]:
                        return [project.place(project.home, target["src_path"])]
    return []


def crates_of(project: StoredProject, main: Path) -> dict[str, Crate]:
    """Every library by its id, and the program as `SOLVER`. Empty if Cargo is not used."""
    manifests = _manifests(project, main)
    if not manifests or "rustc" in project.build[:1]:
        return {}
    said = subprocess.run(["rustc", "-vV"], capture_output=True, text=True).stdout
    hosts = [f"--filter-platform={host}" for host in re.findall(r"host: (\S+)", said)]
    found, crates = metadata(manifests[0].parent, *hosts), {}
    packages = {package["id"]: package for package in found["packages"]}
    for node in found["resolve"]["nodes"]:
        package, key = packages[node["id"]], node["id"]
        origin = (package["source"] or "path").partition("+")[0]
        uses = {
            d["name"]: d["pkg"] for d in node["deps"] if None in (k["kind"] for k in d["dep_kinds"])
        }
        base = Crate(package["name"], package["version"], origin, main, False, [], uses)
        own = {}
        for target in package["targets"]:
            if {"lib", "rlib", "proc-macro"}.intersection(target["kind"]):
                source, is_macro = Path(target["src_path"]), "proc-macro" in target["kind"]
                crates[key] = base._replace(
                    source=source, is_macro=is_macro, features=node["features"]
                )
                own = {target["name"].replace("-", "_"): key}
        if key == found["resolve"]["root"]:
            crates[SOLVER] = base._replace(uses=own | uses)
    return crates


def _manifests(project: StoredProject, *places: Path) -> list[Path]:
    """The stored Cargo.toml files at or above each place in turn, the nearest first."""
    found = (folder / "Cargo.toml" for place in places for folder in (place, *place.parents))
    return [path for path in dict.fromkeys(found) if path in project.kept]
