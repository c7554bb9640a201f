"""Installs conda-forge's packages in a folder: conda_install.py FOLDER LIST [PLATFORM VERSION]

The last two name another system than this one, such as `osx-arm64 11.0`.
"""

import asyncio
import sys
from pathlib import Path

import rattler


async def install(folder: Path, listing: Path, platform: str = "", version: str = "") -> None:
    if platform:
        name = rattler.PackageName(f"__{platform.partition('-')[0]}")
        target = rattler.Subdir(platform)
        build = rattler.BuildString("0")
        system = [rattler.GenericVirtualPackage(name, rattler.Version(version), build)]
    else:
        target = rattler.Subdir.current()
        system = rattler.VirtualPackage.detect()
    lines = (line.partition("#")[0].strip() for line in listing.read_text().splitlines())
    records = await rattler.solve(
        ["conda-forge"],
        [line for line in lines if line],
        platforms=[target, "noarch"],
        virtual_packages=system,
    )
    # The cache holds each package's licences, which a wheel that bundles it must carry.
    cache = folder / "packages"
    await rattler.install(records, folder, cache_dir=cache, platform=target, show_progress=False)


if __name__ == "__main__":
    asyncio.run(install(Path(sys.argv[1]).resolve(), Path(sys.argv[2]), *sys.argv[3:]))
