"""The Go2's `HeightMap_` and ROS 2's `GridMap`, to and from grids."""

from typing import Any

import numpy as np
from cyclonedds.idl import types
from numpy.typing import NDArray

from sbip.bridge import ros
from sbip.bridge.dds.channels import Channel, message
from sbip.bridge.maps.source import Dropped, Grid

_MOST_MEGABYTES = 16
_UNKNOWN = 1e9  # the Go2's mark
_HIGHEST = 1e6  # m
_FINEST, _COARSEST = 1e-3, 1.0
_FLOATS, _NAMES = types.sequence[types.float32], types.sequence[str]


def _bounded(kind: Any) -> Any:
    """The library makes an object of each number, so a huge message would fill the memory."""

    def deserialize(data: bytes) -> Any:
        if len(data) > _MOST_MEGABYTES << 20:
            raise Dropped(f"it is over {_MOST_MEGABYTES} MB; send fewer layers or cells")
        return kind.__idl__.deserialize(data)

    kind.deserialize = staticmethod(deserialize)
    return kind


Go2Map = _bounded(
    message(
        "unitree_go",
        "HeightMap_",
        stamp=types.float64,
        frame_id=str,
        resolution=types.float32,
        width=types.uint32,
        height=types.uint32,
        origin=types.array[types.float32, 2],
        data=_FLOATS,
    )
)
Dimension = message(
    "std_msgs", "MultiArrayDimension_", label=str, size=types.uint32, stride=types.uint32
)
ArrayLayout = message(
    "std_msgs", "MultiArrayLayout_", dim=types.sequence[Dimension], data_offset=types.uint32
)
Layer = message("std_msgs", "Float32MultiArray_", layout=ArrayLayout, data=_FLOATS)
_SIZES = dict.fromkeys(("resolution", "length_x", "length_y"), types.float64)
GridInfo = message("grid_map_msgs", "GridMapInfo_", **_SIZES, pose=ros.Pose)
GridMap = _bounded(
    message(
        "grid_map_msgs",
        "GridMap_",
        header=ros.Header,
        info=GridInfo,
        layers=_NAMES,
        basic_layers=_NAMES,
        data=types.sequence[Layer],
        outer_start_index=types.uint16,
        inner_start_index=types.uint16,
    )
)
PoseStamped = message("geometry_msgs", "PoseStamped_", header=ros.Header, pose=ros.Pose)

GO2_MAPS = Channel("rt/utlidar/height_map_array", Go2Map)
GO2_POSES = Channel("rt/utlidar/robot_pose", PoseStamped)


def seconds_of(header: Any) -> float:
    return float(header.stamp.sec + 1e-9 * header.stamp.nanosec)


def write_go2_map(grid: Grid) -> Any:
    (height, width), values = grid.heights.shape, np.nan_to_num(grid.heights, nan=_UNKNOWN)
    origin = grid.origin.tolist()
    return Go2Map(grid.stamp, grid.frame, grid.cell, width, height, origin, values.ravel().tolist())


def read_go2_map(heard: Any) -> Grid:
    """In the order that Unitree documents, which `Layout` then puts to the test."""
    heights = _rows(heard.data, heard.height, heard.width)
    origin = np.array(heard.origin)
    return _checked(Grid(heard.stamp, heard.frame_id, heights, heard.resolution, origin))


def read_grid_map(heard: Any, layer: str) -> Grid:
    if len(heard.layers) != len(heard.data):
        raise Dropped("it has not as many layers as names")
    layers, info = dict(zip(heard.layers, heard.data, strict=True)), heard.info
    if missing := [name for name in (layer, *heard.basic_layers) if name not in layers]:
        raise Dropped(f"it has no layer {missing[0]!r:.40}, only {', '.join(layers):.200}")
    buffer = _buffer(layers[layer])
    for name in set(heard.basic_layers) - {layer}:  # a cell is valid only if it is in all of them
        if (basic := _buffer(layers[name])).shape != buffer.shape:
            raise Dropped("its layers differ in size")
        buffer[np.isnan(basic)] = np.nan
    counts, turn = np.array(buffer.shape[::-1]), info.pose.orientation
    if not np.abs(counts * info.resolution - (info.length_x, info.length_y)).max() < (
        info.resolution / 2
    ):
        raise Dropped("its lengths are not those of its cells")
    if not np.abs([turn.x, turn.y, turn.z]).max() < 1e-6:
        raise Dropped("its grid is turned from its frame")
    starts = heard.inner_start_index, heard.outer_start_index
    if np.greater_equal(starts, buffer.shape).any():
        raise Dropped("its buffer starts outside it")
    # A circular buffer, whose first cell has the greatest x and y.
    heights = np.roll(buffer, (-starts[0], -starts[1]), (0, 1))[::-1, ::-1]
    origin = (info.pose.position.x, info.pose.position.y) - (counts - 1) / 2 * info.resolution
    header = heard.header
    return _checked(Grid(seconds_of(header), header.frame_id, heights, info.resolution, origin))


def _buffer(layer: Any) -> NDArray[np.float32]:
    """Our rows, along y, are grid_map's columns."""
    labels = [dimension.label for dimension in layer.layout.dim]
    if sorted(labels) != ["column_index", "row_index"]:
        raise Dropped("a layer's dimensions are not column_index and row_index")
    values = _rows(layer.data, *(dimension.size for dimension in layer.layout.dim))
    return values if labels[0] == "column_index" else values.T


def _rows(data: list[float], rows: int, columns: int) -> NDArray[np.float32]:
    if not data or len(data) != rows * columns:
        raise Dropped("its values do not fill its rows and columns")
    return np.array(data, np.float32).reshape(rows, columns)


def _checked(grid: Grid) -> Grid:
    if not _FINEST <= grid.cell <= _COARSEST:
        raise Dropped(f"its cells are not from {_FINEST:g} to {_COARSEST:g} m wide")
    if not np.isfinite([grid.stamp, *grid.origin]).all():
        raise Dropped("its stamp or its place is not finite")
    grid.heights[~(np.abs(grid.heights) < _HIGHEST)] = np.nan
    return grid
