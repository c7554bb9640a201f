"""anytex.dask: the bits of one call, from only the regions that each chunk needs."""

import os
import signal
from pathlib import Path

import dask
import dask.array as da
import numpy as np
import pytest
import zarr
from anytex import Map, Part, Texture, ndimage
from anytex import dask as lazy
from distributed import Client, LocalCluster
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage as original
from support import assert_close, assert_same, noise, scatter

ADDRESSES = ["clamp", "wrap", "mirror", "mirror-101", "border", "fill", "crop", "wrap-101"]
MODES = ["constant", "grid-constant", "nearest", "reflect", "mirror", "wrap", "grid-wrap"]
TURN = np.array([[0.95, 0.2, 0.1, -3], [-0.2, 0.95, 0, 6.5], [-0.1, 0, 1.05, 1]])

seeds = st.integers(0, 2**16)
settings = st.fixed_dictionaries(
    {
        "filter": st.sampled_from(["nearest", "linear", "keys", "bspline"]),
        "address": st.sampled_from(ADDRESSES),
        "indexing": st.sampled_from(["ij", "xy"]),
        "border": st.just(0.5),
    }
)


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    with dask.config.set(scheduler="synchronous"):
        yield


@st.composite
def sources(draw):
    """An array, the same in chunks, its rank, and the keywords that name its other axes."""
    size = draw(st.lists(st.integers(1, 24), min_size=1, max_size=3))
    extra = draw(
        st.sampled_from([{}, {}, {"channel_axis": -1}, {"channel_axis": 0}, {"layer_axis": 0}])
    )
    shape = [*size, 3] if -1 in extra.values() else [3, *size] if extra else size
    array = noise(*shape, dtype=draw(st.sampled_from(["float32", "uint8", "float64"])))
    return (
        array,
        da.from_array(array, [draw(st.integers(max(n // 3, 1), n)) for n in shape]),
        len(size),
        extra,
    )


def matrix_of(rank, seed):
    return np.eye(rank, rank + 1) + (noise(rank, rank + 1, seed=seed) - 0.5) * [*[1] * rank, 20]


class Recorded:
    """A store that notes what is read from it."""

    def __init__(self, array):
        self.array, self.shape, self.dtype, self.chunks, self.boxes = (
            array,
            array.shape,
            array.dtype,
            (16,) * 3,
            [],
        )

    def __getitem__(self, box):
        self.boxes.append(box)
        return self.array[box]

    def __dask_tokenize__(self):
        return id(self)


@given(sources(), settings, seeds, st.booleans())
def test_a_warp_has_the_bits_of_one_call(source, settings, seed, is_perspective):
    array, chunked, rank, axes = source
    matrix = matrix_of(rank, seed)
    map = (
        {"perspective": np.vstack([matrix, [*[0.01] * rank, 1]])}
        if is_perspective
        else {"affine": matrix}
    )
    shape = (13, 9, 11)[:rank]
    got = lazy.warp(chunked, shape, chunks=(5,) * rank, **map, **axes, **settings)
    assert_same(got.compute(), Texture(array, **axes, **settings).warp(shape, **map))


@given(sources(), settings, seeds, st.booleans(), st.sampled_from([None, 0.5]))
def test_samples_have_the_bits_of_one_call(source, settings, seed, is_lazy, grain):
    array, chunked, rank, axes = source
    points = scatter(
        [24] * (rank + ("layer_axis" in axes)), 4, 15, reach=10, seed=seed, grain=grain
    )
    points[0, :2, rank // 2] = np.nan, 1e9
    got = lazy.sample(
        chunked,
        da.from_array(points, 3 if seed % 2 else 9) if is_lazy else points,
        **axes,
        **settings,
    )
    assert_same(got.compute(), Texture(array, **axes, **settings).sample(points))


@pytest.mark.parametrize(
    "units",
    [
        {"origin": (5, -3), "step": (2, -0.5)},
        {"knots": [np.arange(20) ** 1.3, None]},
        {"coords": "normalized"},
    ],
)
def test_samples_in_other_units(units):
    array, points = noise(20, 30), (noise(300, 2) - 0.3) * (2 if "coords" in units else 40)
    assert_same(
        lazy.sample(da.from_array(array, 7), points, **units).compute(),
        Texture(array, **units).sample(points),
    )


def test_maps_without_bounds_read_the_whole_source():
    array = noise(20, 30)
    for map in {"formula": "u + 0.03*sin(20*v), v"}, {"displacement": noise(20, 30, 2) * 3}:
        assert_same(lazy.warp(da.from_array(array, 8), **map).compute(), Texture(array).warp(**map))


@given(sources(), st.sampled_from([0, 1, 3]), st.sampled_from(MODES), seeds, st.booleans())
def test_affine_transform_is_scipys(source, order, mode, seed, is_shift):
    array, chunked, *_ = source
    rank = min(array.ndim, 3)
    array, chunked = (each[(0,) * (array.ndim - rank)] for each in (array, chunked))
    matrix = np.c_[np.eye(rank), [0, 2.5, 0][-rank:]] if is_shift else matrix_of(rank, seed)
    arguments = {"matrix": matrix, "order": order, "mode": mode, "cval": 0.5}
    got = lazy.affine_transform(chunked, **arguments).compute()
    assert_close(got, original.affine_transform(array, **arguments), 1e-5)
    if order < 3:
        assert_same(got, ndimage.affine_transform(array, **arguments))


@pytest.mark.parametrize("address", ADDRESSES)
def test_a_spline_keeps_its_bound(address):
    array, matrix, points = (
        noise(150, 160, dtype=float),
        matrix_of(2, 1),
        scatter((150, 160), 500, reach=9),
    )
    chunked, settings = da.from_array(array, 30), {"filter": "spline", "address": address}
    whole = Texture(array, **settings)
    assert_close(
        lazy.warp(chunked, affine=matrix, **settings).compute(), whole.warp(affine=matrix), 1e-10
    )
    assert_close(lazy.sample(chunked, points, **settings).compute(), whole.sample(points), 1e-10)


@pytest.mark.parametrize("kind", ["affine", "field"])
def test_each_layer_may_have_its_own_map(kind):
    array = noise(5, 20, 24)
    matrices = [matrix_of(2, seed) for seed in range(5)]
    maps = Map(kind, matrices if kind == "affine" else scatter((20, 24), 5, 12, 14))
    lazily = lazy.warp(da.from_array(array, (2, 8, 8)), maps=maps, layer_axis=0)
    assert_same(lazily.compute(), Texture(array, layer_axis=0).warp(maps=maps))
    with pytest.raises(ValueError, match=kind):
        lazy.warp(da.from_array(array[:4], (2, 8, 8)), maps=Map(kind, maps.value[:2]), layer_axis=0)


def test_a_chunk_reads_its_bounds_and_only_when_it_is_computed():
    store = Recorded(noise(64, 64, 64))
    warped = lazy.warp(store, affine=TURN)
    assert not store.boxes
    warped[16:32, 32:48, :16].compute()
    box = Texture(store.array).bounds(
        (16, 16, 16), output_part=Part((16, 32, 0), store.shape), affine=TURN
    )
    assert store.boxes == [box]
    assert store.array[box].size < 3 * 16**3


def test_blocks_that_nothing_reads_are_not_computed():
    made = []

    def note(block, block_id=None):
        made.append(block_id)
        return block

    source = da.zeros((64, 64), chunks=16).map_blocks(note, meta=np.empty((0, 0)))
    lazy.affine_transform(source, np.eye(2), 20, (4, 4), order=1).compute()
    assert made == [(1, 1)]
    lazy.sample(source, [[56, 56]]).compute()
    assert (0, 0) not in made


def test_what_cannot_be_done_is_said_before_any_work():
    source = da.zeros((8, 8), chunks=4)
    with pytest.raises(NotImplementedError, match="order 5"):
        lazy.affine_transform(source, np.eye(2), order=5)
    with pytest.raises(TypeError, match="levels"):
        lazy.warp(source, levels="all")
    with pytest.raises(ValueError, match="filter is 'best'"):
        lazy.sample(source, [[1, 1]], filter="best")
    with pytest.raises(ValueError, match="last axis must be 2"):
        lazy.sample(source, [[1, 1, 1]])


@pytest.mark.parametrize("through_dask", [False, True])
def test_zarr_to_zarr_on_a_cluster_that_loses_a_worker(tmp_path, through_dask):
    volume, mark = noise(96, 96, 96), str(tmp_path / "killed")
    da.from_array(volume, 24).to_zarr(tmp_path / "in.zarr")

    def kill_once(block, block_id=None):
        if block_id == (2, 1, 1) and not Path(mark).exists():
            Path(mark).touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return block

    source = (da.from_zarr if through_dask else zarr.open)(tmp_path / "in.zarr")
    warped = lazy.warp(source, affine=TURN).map_blocks(kill_once, meta=volume[:0, :0, :0])
    places = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "local_directory": tmp_path}
    with LocalCluster(n_workers=3, threads_per_worker=1, **places) as cluster, Client(cluster):
        warped.to_zarr(tmp_path / "out.zarr")
    assert Path(mark).exists()
    assert_same(zarr.open(tmp_path / "out.zarr")[:], Texture(volume).warp(affine=TURN))
