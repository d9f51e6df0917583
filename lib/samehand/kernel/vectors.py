"""512-bit vectors for compiled loops, written as LLVM's generic vector operations.

LLVM lowers each to one AVX-512 register, two of AVX2, four of NEON or SSE2, or plain words. All are integer
operations, so every CPU gives the same answers. Offsets count array elements and are never checked.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

WORDS = 8
BYTES = 64
STRETCH = 4 * BYTES

_I8, _I16, _I32, _I64 = map(ir.IntType, (8, 16, 32, 64))
_VECTOR = ir.VectorType(_I64, WORDS)


class VectorType(types.Type):
    """Eight 64-bit words, with ^, &, |, and shifts of each word."""

    def __init__(self) -> None:
        super().__init__(name="Vector512")


vector = VectorType()


@register_model(VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector_type: VectorType) -> None:
        super().__init__(manager, vector_type, _VECTOR)


def _repeat(builder: Any, value: Any, lanes: int) -> Any:
    empty = ir.Constant(ir.VectorType(value.type, lanes), None)
    first = builder.insert_element(empty, value, _I32(0))
    return builder.shuffle_vector(first, empty, ir.Constant(ir.VectorType(_I32, lanes), None))


def _address(context: Any, builder: Any, signature: Any, args: Any, pointee: Any) -> Any:
    """Returns &array[offset], where these are the first two arguments."""
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.bitcast(builder.gep(data, [args[1]]), pointee.as_pointer())


def _limits(context: Any, builder: Any, limit: Any, dtype: Any, lanes: int) -> Any:
    """Returns a vector of `dtype` that repeats `limit`, or the largest that fits."""
    largest = _I64(2**dtype.bitwidth - 1)
    clamped = builder.select(builder.icmp_unsigned("<", limit, largest), limit, largest)
    return _repeat(builder, context.cast(builder, clamped, types.uint64, dtype), lanes)


def _define(python_operator: Any, instruction: str, right: Any) -> None:
    @type_callable(python_operator)
    def _typing(context: Any) -> Any:
        return lambda a, b: vector if a == vector and isinstance(b, right) else None

    @lower_builtin(python_operator, VectorType, right)
    def _lowering(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        a, b = args
        if right is types.Integer:
            b = _repeat(builder, context.cast(builder, b, signature.args[1], types.uint64), WORDS)
        return getattr(builder, instruction)(a, b)


_define(operator.xor, "xor", VectorType)
_define(operator.and_, "and_", VectorType)
_define(operator.or_, "or_", VectorType)
_define(operator.lshift, "shl", types.Integer)
_define(operator.rshift, "lshr", types.Integer)


@intrinsic
def every_byte(typing: Any, value: Any) -> Any:
    """Returns the vector whose 64 bytes all hold `value`."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.bitcast(_repeat(builder, builder.trunc(args[0], _I8), BYTES), _VECTOR)

    return vector(types.int64), build


@intrinsic
def load(typing: Any, array: Any, offset: Any) -> Any:
    """Returns the 64 bytes from array[offset] on."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args, _VECTOR), align=1)

    return vector(array, types.int64), build


@intrinsic
def store(typing: Any, array: Any, offset: Any, value: Any) -> Any:
    """Overwrites the 64 bytes from array[offset] on."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args, _VECTOR), align=1)

    return types.void(array, types.int64, vector), build


@intrinsic
def store_scaled(typing: Any, array: Any, offset: Any, value: Any, factor: Any) -> Any:
    """Sets array[offset : offset + 32] to a vector's 32 unsigned 16-bit numbers, times `factor`."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        factors = _repeat(builder, context.cast(builder, args[3], types.int64, array.dtype), BYTES // 2)
        numbers = builder.zext(builder.bitcast(args[2], ir.VectorType(_I16, BYTES // 2)), factors.type)
        builder.store(builder.mul(numbers, factors), _address(context, builder, signature, args, factors.type), align=1)

    return types.void(array, types.int64, vector, types.int64), build


@intrinsic
def add_bytes(typing: Any, array: Any, offset: Any, value: Any, shift: Any, overwrite: Any) -> Any:
    """Adds (byte i of value) << shift to array[offset + i] for i < 64, or with `overwrite`, stores it there."""
    element = ir.IntType(array.dtype.bitwidth)
    widened = ir.VectorType(element, BYTES)

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = _address(context, builder, signature, args, widened)
        amount = _repeat(builder, context.cast(builder, args[3], types.uint64, array.dtype), BYTES)
        addend = builder.shl(builder.zext(builder.bitcast(args[2], ir.VectorType(_I8, BYTES)), widened), amount)
        with builder.if_else(args[4]) as (fresh, running):
            with fresh:
                builder.store(addend, address, align=1)
            with running:
                builder.store(builder.add(builder.load(address, align=1), addend), address, align=1)

    return types.void(array, types.int64, vector, types.uint64, types.boolean), build


@intrinsic
def above(typing: Any, array: Any, offset: Any, limit: Any) -> Any:
    """Returns a word whose bit i says that array[offset + i] > limit, for an unsigned array."""
    lanes = ir.VectorType(ir.IntType(array.dtype.bitwidth), BYTES)

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        limits = _limits(context, builder, args[2], array.dtype, BYTES)
        values = builder.load(_address(context, builder, signature, args, lanes), align=1)
        return builder.bitcast(builder.icmp_unsigned(">", values, limits), _I64)

    return types.uint64(array, types.int64, types.int64), build


@intrinsic
def any_above(typing: Any, array: Any, offset: Any, limit: Any) -> Any:
    """Tells whether any of array[offset : offset + STRETCH] > limit, for an unsigned array."""
    bits = array.dtype.bitwidth
    lanes = ir.VectorType(ir.IntType(bits), 16)

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        start = _address(context, builder, signature, args, lanes)
        values = [builder.load(builder.gep(start, [_I32(part)]), align=1) for part in range(STRETCH // 16)]
        while len(values) > 1:
            a, b, *values = values
            values.append(builder.select(builder.icmp_unsigned(">", a, b), a, b))
        passed = builder.icmp_unsigned(">", values[0], _limits(context, builder, args[2], array.dtype, 16))
        return builder.icmp_unsigned("!=", builder.bitcast(passed, _I16), _I16(0))

    return types.boolean(array, types.int64, types.int64), build


@intrinsic
def above_each(typing: Any, array: Any, offset: Any, limits: Any) -> Any:
    """Returns a word whose bit i says that array[offset + i] > limits[offset + i], for unsigned arrays of one type."""
    lanes = ir.VectorType(ir.IntType(array.dtype.bitwidth), BYTES)

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        values, bounds = (
            builder.load(_address(context, builder, signature, (held, args[1]), lanes), align=1) for held in args[::2]
        )
        return builder.bitcast(builder.icmp_unsigned(">", values, bounds), _I64)

    return types.uint64(array, types.int64, array), build


@intrinsic
def largest(typing: Any, array: Any, offset: Any) -> Any:
    """Returns the largest of array[offset : offset + 64], for an unsigned array."""
    bits = array.dtype.bitwidth
    lanes = ir.VectorType(ir.IntType(bits), BYTES)

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        prototype = ir.FunctionType(lanes.element, [lanes])
        function = cgutils.get_or_insert_function(builder.module, prototype, f"llvm.vector.reduce.umax.v{BYTES}i{bits}")
        return builder.call(function, [builder.load(_address(context, builder, signature, args, lanes), align=1)])

    return array.dtype(array, types.int64), build


@intrinsic
def count_from(typing: Any, value: Any, least: Any) -> Any:
    """Returns how many of a vector's 32 unsigned 16-bit numbers come before the first that is below `least`."""
    lanes = ir.VectorType(_I16, BYTES // 2)

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bounds = _repeat(builder, builder.trunc(args[1], _I16), BYTES // 2)
        below = builder.bitcast(builder.icmp_unsigned("<", builder.bitcast(args[0], lanes), bounds), _I32)
        return builder.zext(builder.cttz(below, ir.IntType(1)(0)), _I64)

    return types.int64(vector, types.int64), build


@intrinsic
def prefetch(typing: Any, array: Any, offset: Any) -> Any:
    """Starts to bring array[offset] into the cache. Harmless past the array's end."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = _address(context, builder, signature, args, _I8)
        prototype = ir.FunctionType(ir.VoidType(), [address.type, _I32, _I32, _I32])
        function = cgutils.get_or_insert_function(builder.module, prototype, "llvm.prefetch.p0")
        for_reading, keep_close, as_data = _I32(0), _I32(3), _I32(1)
        builder.call(function, [address, for_reading, keep_close, as_data])

    return types.void(array, types.int64), build
