"""Installs conda-forge's packages in a folder: conda_install.py FOLDER LIST [PLATFORM]"""

import asyncio
import sys
from pathlib import Path

import rattler


async def install(folder: Path, listing: Path, platform: str = "") -> None:
    lines = (line.partition("#")[0].strip() for line in listing.read_text().splitlines())
    target = rattler.Platform(platform) if platform else rattler.Platform.current()
    records = await rattler.solve(
        ["conda-forge"],
        [line for line in lines if line],
        platforms=[target, "noarch"],
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    # The cache holds each package's licences, which a wheel that bundles it must carry.
    cache = folder / "packages"
    await rattler.install(records, folder, cache_dir=cache, platform=target, show_progress=False)


if __name__ == "__main__":
    asyncio.run(install(Path(sys.argv[1]).resolve(), Path(sys.argv[2]), *sys.argv[3:]))
