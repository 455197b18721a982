"""Teaches gdb to print and index Heddle's values. The layouts are those of dwarf/DwarfTypes.java."""

import math
import re
import struct

import gdb
import gdb.xmethod

# An array larger than this shows three elements at each end of its rows, as `print` does in Heddle.
SHOWN_WHOLE = 1000
SHOWN_AT_ENDS = 3

# More than the red zone below the stack pointer, and than the description of any array.
ROW_ROOM = 256

# One more than an array can have, so that too many get a message of their own.
MOST_INDICES = 9

TEXT_KINDS = ("string", "none", "type", "builtin", "object", "message")
NO_VALUE = "<no value yet>"


def is_heddle(type_):
    """Whether the type comes from a kernel, and not from one of the JVM's libraries."""
    objfile = type_.objfile
    return objfile is not None and objfile.filename.startswith("<in-memory")


def kind_of(type_):
    if type_.code != gdb.TYPE_CODE_STRUCT or not is_heddle(type_):
        return None
    name = type_.name
    fields = type_.fields()
    if fields and fields[0].artificial:
        return "polymorphic"
    if name in TEXT_KINDS:
        return "text"
    if name in ("range", "unassigned"):
        return name
    return {"(": "tuple", "{": "record", "<": "fn"}.get(name[0], "array")


# The bits of each significand, and the exponent of the least subnormal.
FLOAT_FORMATS = {
    "f16": (11, -24),
    "__bf16": (8, -133),
    "f32": (24, -149),
    "f64": (53, -1074),
}


def rounded(number, precision, least):
    unit = max(math.frexp(number)[1] - precision, least)
    return math.ldexp(round(math.ldexp(number, -unit)), unit)


def float_text(number, type_name):
    """The shortest digits that identify the number in its own type."""
    if type_name not in FLOAT_FORMATS:
        raise gdb.GdbError(f"cannot print a float of type {type_name}")
    if type_name != "f64" and math.isfinite(number):
        for digits in range(1, 10):
            short = float(f"{number:.{digits}g}")
            if rounded(short, *FLOAT_FORMATS[type_name]) == number:
                return repr(short)
    return repr(number)


def axes(array, field):
    lengths = array[field]
    return [int(lengths[axis]) for axis in range(lengths.type.range()[1] + 1)]


class Array:
    """Prints as its type and shape, then its rows. gdb leaves those out of a frame's heading."""

    def __init__(self, value):
        self.data = value["data"]
        self.shape = axes(value, "shape")
        self.strides = axes(value, "strides")

    def to_string(self):
        if not any([int(self.data), *self.shape, *self.strides]):
            return NO_VALUE
        return f"{self.data.type.target()}{self.shape}"

    def display_hint(self):
        return "array"

    def children(self):
        for i in range(self.shape[0]):
            start = self.data + i * self.strides[0]
            yield (
                f"[{i}]",
                self.elements(start, 1) if self.shape[1:] else start.dereference(),
            )

    def elements(self, start, axis):
        if axis == len(self.shape):
            return text_of(start.dereference())
        length = self.shape[axis]
        indices = range(length)
        if math.prod(self.shape) > SHOWN_WHOLE and length > 2 * SHOWN_AT_ENDS:
            indices = [
                *range(SHOWN_AT_ENDS),
                None,
                *range(length - SHOWN_AT_ENDS, length),
            ]
        rows = (
            "..." if i is None else self.elements(start + i * self.strides[axis], axis + 1) for i in indices
        )
        return "{" + ", ".join(rows) + "}"


def array_text(value):
    array = Array(value)
    heading = array.to_string()
    return heading if heading == NO_VALUE else f"{heading} = {array.elements(array.data, 0)}"


def static_text(value):
    if int(value["text"]) == 0:
        return NO_VALUE
    text = value["text"].string("utf-8", "replace")
    if value.type.name != "string":
        return text
    for plain, escaped in (("\\", "\\\\"), ('"', '\\"'), ("\n", "\\n"), ("\t", "\\t")):
        text = text.replace(plain, escaped)
    return f'"{text}"'


def polymorphic_text(value):
    """Names the live member, since that is what `set var` assigns to."""
    tag, *members = value.type.fields()
    number = int(value[tag])
    if number == 0:
        return NO_VALUE
    if members[0].type.code == gdb.TYPE_CODE_UNION:
        value = value[members[0]]
        members = [value.type.fields()[number - 1]]
    return f"{{{members[0].name} = {text_of(value[members[0]])}}}"


def text_of(value):
    type_ = value.type.strip_typedefs()
    kind = kind_of(type_)
    if kind is None:
        if type_.code == gdb.TYPE_CODE_FLT:
            return float_text(float(value), type_.name)
        return str(bool(value)).lower() if type_.code == gdb.TYPE_CODE_BOOL else str(int(value))
    if kind in ("tuple", "record"):
        parts = [(field.name, text_of(value[field])) for field in type_.fields()]
        if kind == "record":
            return "{" + ", ".join(f"{name}: {text}" for name, text in parts) + "}"
        return "(" + ", ".join(text for _, text in parts) + (",)" if len(parts) == 1 else ")")
    if kind == "range":
        start, count, step = (int(value[field]) for field in type_.fields())
        return f"range({start}, {start + count * step}" + (")" if step == 1 else f", {step})")
    if kind == "fn":
        return type_.name
    if kind == "unassigned":
        return NO_VALUE
    return {"array": array_text, "text": static_text, "polymorphic": polymorphic_text}[kind](value)


class Printer:
    def __init__(self, value):
        self.value = value

    def to_string(self):
        return text_of(self.value)


def find_printer(value):
    type_ = value.type.strip_typedefs()
    if kind_of(type_) == "array":
        return Array(value)
    is_number = (type_.code == gdb.TYPE_CODE_FLT or type_.name in ("i8", "u8")) and is_heddle(type_)
    return Printer(value) if is_number or kind_of(type_) else None


def checked(index, length):
    """A negative index counts from the end, as one that is written so does in Heddle."""
    if index.type.strip_typedefs().code not in (gdb.TYPE_CODE_INT, gdb.TYPE_CODE_CHAR):
        raise gdb.GdbError(f"an index must be an integer, not {index.type}")
    if not -length <= int(index) < length:
        raise gdb.GdbError(f"index {int(index)} is out of bounds for length {length}")
    return int(index) % length


class Subscript(gdb.xmethod.XMethodWorker):
    """`t[k]`, `a[i]` and `a.at(i, j)`. An element is in the program's memory, and can be set."""

    # The message of the last subscript that was refused.
    refusal = None

    def __init__(self, count):
        super().__init__()
        self.count = count

    def get_arg_types(self):
        return [gdb.lookup_type("long")] * self.count

    def __call__(self, this, *indices):
        try:
            return self.select(this.dereference(), indices)
        except gdb.GdbError as error:
            Subscript.refusal = str(error)
            raise

    def select(self, value, indices):
        fields = value.type.fields()
        if kind_of(value.type) == "tuple":
            return value[fields[checked(indices[0], len(fields))]]
        array = Array(value)
        rank = len(array.shape) - len(indices)
        if rank < 0:
            raise gdb.GdbError(f"{len(indices)} indices are too many for {array.to_string()}")
        start = array.data
        for axis, index in enumerate(indices):
            start += checked(index, array.shape[axis]) * array.strides[axis]
        if rank == 0:
            return start.dereference()
        # gdb subscripts only what has an address, so the row is described below the stack's top.
        words = struct.pack(f"{2 * rank + 1}q", int(start), *array.shape[-rank:], *array.strides[-rank:])
        address = int(gdb.newest_frame().read_register("sp")) - ROW_ROOM * (rank + 1)
        gdb.selected_inferior().write_memory(address, words)
        row = gdb.lookup_type(f"{start.type.target()}[{', '.join('_' * rank)}]")
        return gdb.Value(address).cast(row.pointer()).dereference()


class Subscripts(gdb.xmethod.XMethodMatcher):
    def __init__(self):
        super().__init__("heddle")

    def match(self, class_type, method_name):
        kind = kind_of(class_type)
        if kind == "array" and method_name == "at":
            return [Subscript(count) for count in range(1, MOST_INDICES + 1)]
        if kind in ("array", "tuple") and method_name == "operator[]":
            return Subscript(1)
        return None


def with_at(expression):
    """Writes `a[i, j]` as `a.at(i, j)`, since in C++ that comma would drop the `i`."""
    tokens = re.findall(r""" "(?:\\.|[^"\\])*" | '(?:\\.|[^'\\])*' | . """, expression, re.VERBOSE)
    opened = []
    for place, token in enumerate(tokens):
        if token in ("(", "["):
            opened.append(place)
        elif token == "," and opened and tokens[opened[-1]] == "[":
            tokens[opened[-1]] = ".at("
        elif token in (")", "]") and opened and tokens[opened.pop()] == ".at(":
            tokens[place] = ")"
    return "".join(tokens)


class Element(gdb.Command):
    """Print an expression whose subscripts are written as in Heddle.
    Usage: element a[1, 0]
           element a[i, -1] = 2.5"""

    def __init__(self):
        super().__init__("element", gdb.COMMAND_DATA, gdb.COMPLETE_EXPRESSION)

    def invoke(self, argument, from_tty):
        if not argument:
            raise gdb.GdbError("give an element, as in `element a[1, 0]`")
        Subscript.refusal = None
        try:
            # gdb would show a refusal as a fault of this script.
            gdb.execute(
                f"with python print-stack none -- print -- {with_at(argument)}",
                from_tty,
            )
        except gdb.error as error:
            raise gdb.GdbError(Subscript.refusal or str(error)) from None


def frames_of_kernel():
    """The selected frame, and those that it is inlined into."""
    frame = gdb.selected_frame()
    yield frame
    while frame.type() == gdb.INLINE_FRAME:
        frame = frame.older()
        yield frame


class InfoGlobals(gdb.Command):
    """List the globals that the current Heddle kernel and its functions read."""

    def __init__(self):
        super().__init__("info globals", gdb.COMMAND_DATA)

    def invoke(self, argument, from_tty):
        try:
            frames = list(frames_of_kernel())
        except gdb.error as error:
            raise gdb.GdbError(str(error)) from None
        values = {}
        for frame in frames:
            function = frame.function()
            if function is None or not is_heddle(function.type):
                raise gdb.GdbError("the selected frame is not in a Heddle kernel")
            block = frame.block()
            while block.function is None:
                block = block.superblock
            for symbol in block:
                if symbol.is_variable and symbol.line == 0:
                    values.setdefault(symbol.name, symbol.value(frame))
        for name, value in sorted(values.items()):
            print(f"{name} = {value}")
        if not values:
            print("No globals.")


gdb.pretty_printers.append(find_printer)
gdb.xmethod.register_xmethod_matcher(None, Subscripts(), replace=True)
Element()
InfoGlobals()
