"""The code of one call for Taichi: a module of bitcode that it inlines.

Taichi passes every argument by its address. Here they are the address of the texture's words, on
the CPU that of the call's machine code, then the inputs and the outputs.
"""

from __future__ import annotations

from functools import cache
from typing import Any

from llvmlite import binding as llvm

from . import _jit_llvm, _jit_ptx
from ._bitstream import Function, Value
from ._jit_calls import Call

# Taichi's linker warns of any other.
_HOST_LAYOUT = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"
_CUDA_LAYOUT = ""


@cache
def _engine() -> Any:
    return llvm.create_mcjit_compiler(llvm.parse_assembly(""), _jit_llvm.host_machine())


@cache
def machine_code(call: Call) -> int:
    """The address of the call's function on the CPU, which lasts as long as the process."""
    name, text = _jit_llvm.for_host(call)
    module = llvm.parse_assembly(text)
    _engine().add_module(module)
    _engine().finalize_object()
    return int(_engine().get_function_address(name))


def _parameters(code: Function, dtypes: tuple[str, ...]) -> list[Value]:
    return [code.parameter(code.pointer(code.number(dtype))) for dtype in dtypes]


def _for_host(call: Call, name: str) -> bytes:
    code = Function()
    address, function, *inputs = _parameters(code, ("int64", "int64", *call.inputs))
    outputs = _parameters(code, (call.dtype,) * len(call.outputs))
    words = code.as_pointer(code.load(address), code.number("int64"))
    arguments = [words, *map(code.load, inputs), *outputs]
    signature = code.signature(code.void, [each.type for each in arguments])
    code.call(code.as_pointer(code.load(function), signature), arguments)
    return code.module(name, _HOST_LAYOUT)


def _for_cuda(call: Call, name: str) -> bytes:
    ptx, code = _jit_ptx.assembly(call), Function()
    address, *inputs = _parameters(code, ("int64", *call.inputs))
    outputs = _parameters(code, (call.dtype,) * len(call.outputs))
    numbers = [code.number(call.dtype)] * len(outputs)
    result = code.struct(numbers) if len(numbers) > 1 else (numbers or [code.void])[0]
    operands = [code.number(dtype) for dtype in ("int64",) * len(ptx.words) + call.inputs]
    block = code.assembly(code.signature(result, operands), ptx.text, ptx.constraints, ptx.is_pure)
    # The words do not change during a launch. Loads that say so can leave a kernel's loops.
    of_word = code.signature(code.number("int64"), [code.number("int64")])
    texts = [f"ld.global.nc.b64 $0, [$1+{8 * n}];" for n in ptx.words]
    loads = [code.assembly(of_word, text, "=l,l", is_pure=True) for text in texts]
    start = code.load(address)
    words = [code.call(load, [start], is_pure=True) for load in loads]
    given = code.call(block, [*words, *map(code.load, inputs)], ptx.is_pure)
    for n, place in enumerate(outputs):
        code.store(place, code.member(given, n) if len(outputs) > 1 else given)
    return code.module(name, _CUDA_LAYOUT)


@cache
def module_of(call: Call) -> tuple[str, bytes]:
    """The name of its one function, and the module."""
    name = f"anytex_{_jit_llvm.digest(call)}"
    return name, (_for_host if call.form.device == "cpu" else _for_cuda)(call, name)
