"""Writes an IPC file with pyarrow, or checks the one that PyarrowTest made of it."""

import sys

import pyarrow as pa

ROWS = 1000


def given():
    rows = range(ROWS)
    return pa.table(
        {
            "id": pa.array(rows, pa.uint32()),
            "name": [f"né {i}" for i in rows],
            "keep": [i % 3 == 0 for i in rows],
            "mass": [None if i % 7 == 0 else i / 8 for i in rows],
            "pos": pa.array([[i, -2 * i, 0.5] for i in rows], pa.list_(pa.float32(), 3)),
        }
    ).slice(5)


def write(path):
    with pa.ipc.new_file(path, given().schema) as writer:
        writer.write_table(given(), max_chunksize=333)


def check(path):
    table = pa.ipc.open_file(path).read_all()
    table.validate(full=True)
    assert table.schema == given().schema.append(pa.field("moment", pa.list_(pa.float64(), 3))), table.schema
    for row, before in zip(table.to_pylist(), given().to_pylist(), strict=True):
        mass = float("nan") if before["mass"] is None else before["mass"]
        wanted = before | {"mass": mass, "moment": [mass * x for x in before["pos"]]}
        # NaN is not equal to itself, but its text is.
        assert repr(row) == repr(wanted), (row, wanted)
    print(len(table), "rows")


{"write": write, "check": check}[sys.argv[1]](sys.argv[2])
