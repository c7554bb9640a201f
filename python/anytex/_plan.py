"""A texture that is never whole, as the tasks of a Dask graph see it."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import Any

from ._arrays import Array, Shape
from ._layout import Layout
from ._maps import Part
from ._regions import Box, Source, size_of
from ._sampler import Sampler
from ._texture import Texture


@dataclass
class Plan:
    layout: Layout
    sampler: Sampler
    settings: dict[str, Any]
    threads: int | None

    def texture(self, region: Array) -> Texture:
        return Texture(region, **self.settings, threads=self.threads)

    def part(self, box: Box, whole: Shape) -> Part:
        return Part([box[axis].start for axis in self.layout.axes], whole)

    def source_part(self, box: Box) -> Part | None:
        size = tuple(size_of(box)[axis] for axis in self.layout.axes)
        return None if size == self.layout.size else self.part(box, self.layout.size)


def plan_of(source: Source, settings: dict[str, Any], threads: int | None) -> Plan:
    def own(kind: Any) -> dict[str, Any]:
        return {each.name: settings[each.name] for each in fields(kind) if each.name in settings}

    unknown = settings.keys() - own(Layout).keys() - own(Sampler).keys() - {"device", "copy"}
    if unknown or settings.get("precision") == "texture-unit":
        raise TypeError(
            f"a texture in parts does not take {', '.join(sorted(unknown)) or 'texture-unit'}"
        )
    layout = Layout(source.shape, source.dtype.name, **own(Layout))
    return Plan(layout, Sampler(**own(Sampler)), settings, threads)
