"""Writes a module of LLVM bitcode with one function of one block.

Taichi links only bitcode, and its LLVM 15 cannot read what llvmlite writes. The numbers here are
those of llvm/Bitcode/LLVMBitCodes.h, in a version of the format that LLVM 14 and later read.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

_MAGIC = b"BC\xc0\xde"
_MODULE, _ATTRIBUTE_LISTS, _ATTRIBUTE_GROUPS, _CONSTANTS, _FUNCTION = 8, 9, 10, 11, 12
_SYMBOLS, _TYPES = 14, 17
_END_BLOCK, _ENTER_BLOCK, _PLAIN_RECORD = "00", "10", "11"  # lowest bit first, as all bits here
_VERSION, _DATA_LAYOUT, _DECLARATION = 1, 3, 8
_VOID, _FLOAT, _DOUBLE, _INTEGER, _POINTER, _STRUCT, _SIGNATURE = 2, 3, 4, 7, 8, 18, 21
_SET_TYPE, _ASSEMBLY = 1, 30
_BLOCK_COUNT, _CAST, _RETURN, _LOAD, _EXTRACT, _CALL, _STORE = 1, 3, 10, 20, 26, 34, 44
_INTEGER_TO_POINTER, _EXPLICIT_SIGNATURE = 10, 1 << 15
_NO_UNWIND, _READ_NONE, _WILL_RETURN, _OF_THE_FUNCTION = 18, 20, 61, 2**32 - 1

Record: TypeAlias = Sequence[int]  # its code, and then its operands


def _variable(number: int, width: int) -> str:
    """In chunks whose highest bit says that another follows."""
    rest, low = divmod(number, 1 << (width - 1))
    chunk = f"{low | bool(rest) << (width - 1):0{width}b}"[::-1]
    return chunk + _variable(rest, width) if rest else chunk


_BYTES = [_variable(number, 6) for number in range(256)]


class _Stream:
    def __init__(self) -> None:
        self.bits = ""

    def _align(self) -> None:
        self.bits += "0" * (-len(self.bits) % 32)

    def records(self, records: Sequence[Record]) -> _Stream:
        for code, *operands in records:
            numbers = [code, len(operands), *operands]
            self.bits += _PLAIN_RECORD + "".join(
                _BYTES[each] if each < len(_BYTES) else _variable(each, 6) for each in numbers
            )
        return self

    def block(self, kind: int, inner: _Stream) -> _Stream:
        inner.bits += _END_BLOCK
        inner._align()
        self.bits += _ENTER_BLOCK + _variable(kind, 8) + _variable(len(_END_BLOCK), 4)
        self._align()
        self.bits += f"{len(inner.bits) // 32:032b}"[::-1] + inner.bits
        return self

    def __bytes__(self) -> bytes:
        return int(self.bits[::-1], 2).to_bytes(len(self.bits) // 8, "little")


class Value(NamedTuple):
    number: int
    type: int


class Function:
    """It returns nothing. Add its parameters, then its constants, and then its instructions."""

    def __init__(self) -> None:
        self._types: list[tuple[int, ...]] = []
        self._parameters: list[int] = []
        self._constants: list[Record] = []
        self._instructions: list[Record] = []
        self._values = 1  # the function is the first
        self.void = self._type(_VOID)

    def _type(self, *record: int) -> int:
        if record not in self._types:
            self._types.append(record)
        return self._types.index(record)

    def number(self, dtype: str) -> int:
        records = {"float32": (_FLOAT,), "float64": (_DOUBLE,), "int64": (_INTEGER, 64)}
        return self._type(*records[dtype])

    def pointer(self, target: int) -> int:
        return self._type(_POINTER, target, 0)

    def struct(self, members: Sequence[int]) -> int:
        return self._type(_STRUCT, 0, *members)

    def signature(self, result: int, parameters: Sequence[int]) -> int:
        return self._type(_SIGNATURE, 0, result, *parameters)

    def _value(self, kind: int) -> Value:
        self._values += kind != self.void
        return Value(self._values - 1, kind)

    def _target(self, pointer: Value) -> int:
        return self._types[pointer.type][1]

    def _distance(self, value: Value) -> int:
        return self._values - value.number

    def _add(self, kind: int, *record: int) -> Value:
        self._instructions.append(record)
        return self._value(kind)

    def parameter(self, kind: int) -> Value:
        self._parameters.append(kind)
        return self._value(kind)

    def _constant(self, kind: int, *record: int) -> Value:
        self._constants += [(_SET_TYPE, kind), record]
        return self._value(kind)

    def assembly(self, signature: int, text: str, constraints: str, is_pure: bool) -> Value:
        strings = [n for each in (text, constraints) for n in (len(each), *each.encode("ascii"))]
        return self._constant(self.pointer(signature), _ASSEMBLY, signature, not is_pure, *strings)

    def load(self, pointer: Value) -> Value:
        kind = self._target(pointer)
        return self._add(kind, _LOAD, self._distance(pointer), kind, 0, 0)

    def store(self, pointer: Value, value: Value) -> None:
        self._add(self.void, _STORE, self._distance(pointer), self._distance(value), 0, 0)

    def as_pointer(self, address: Value, target: int) -> Value:
        kind = self.pointer(target)
        return self._add(kind, _CAST, self._distance(address), kind, _INTEGER_TO_POINTER)

    def member(self, struct: Value, index: int) -> Value:
        kind = self._types[struct.type][2 + index]
        return self._add(kind, _EXTRACT, self._distance(struct), index)

    def call(self, callee: Value, arguments: Sequence[Value], is_pure: bool = False) -> Value:
        signature = self._target(callee)
        operands = map(self._distance, [callee, *arguments])
        result = self._types[signature][2]
        return self._add(result, _CALL, is_pure, _EXPLICIT_SIGNATURE, signature, *operands)

    def module(self, name: str, data_layout: str) -> bytes:
        own = self.signature(self.void, self._parameters)
        self.pointer(own)
        pure = [n for each in (_NO_UNWIND, _READ_NONE, _WILL_RETURN) for n in (0, each)]
        code = _Stream().records([(_BLOCK_COUNT, 1)])
        code.block(_CONSTANTS, _Stream().records(self._constants))
        code.records([*self._instructions, (_RETURN,)])
        module = _Stream().records([(_VERSION, 1)])
        module.block(_ATTRIBUTE_GROUPS, _Stream().records([(3, 1, _OF_THE_FUNCTION, *pure)]))
        module.block(_ATTRIBUTE_LISTS, _Stream().records([(2, 1)]))
        module.block(_TYPES, _Stream().records([(1, len(self._types)), *self._types]))
        module.records([(_DATA_LAYOUT, *data_layout.encode()), (_DECLARATION, own, *[0] * 7)])
        module.block(_SYMBOLS, _Stream().records([(1, 0, *name.encode())]))
        module.block(_FUNCTION, code)
        return _MAGIC + bytes(_Stream().block(_MODULE, module))
