//! The intrinsics of 2.x for NEON and SSE that plain instructions have replaced.

use super::site::Site;
use crate::error::Result;
use crate::{Access, Alignment, BinaryOpcode, CastOpcode, Op, Rewrite, TypeId, Value};

const UNALIGNED: Access = Access { alignment: Alignment(1), ..Access::PLAIN };

pub(super) fn neon(site: &mut Site<'_, '_>, name: &str) -> Result<Rewrite> {
    use BinaryOpcode::{Add, Mul, Sub};
    let Site { arguments, result, .. } = *site;
    if neon_memory_arguments(name) == Some(arguments.len() + 1) {
        let arguments = [arguments, &[site.int32(1)]].concat();
        return site.call(site.name, result, &arguments).map(Rewrite::Replace);
    }
    let Some((stem, sign)) = name.split_at_checked(name.len().saturating_sub(1)) else {
        return Ok(Rewrite::Keep);
    };
    let widen = |site: &mut Site<'_, '_>, value| site.code.resize(value, result, sign == "s");
    let widened = |site: &mut Site<'_, '_>, opcode, lhs, rhs| {
        let (lhs, rhs) = (widen(site, lhs)?, widen(site, rhs)?);
        site.code.binary(opcode, lhs, rhs)
    };
    let distance = |site: &mut Site<'_, '_>, lhs, rhs| {
        let name = format!("arm.neon.vabd{sign}.{}", site.suffix_of(lhs));
        let narrow = site.call(&name, site.code.type_of(lhs), &[lhs, rhs])?;
        site.code.resize(narrow, result, false)
    };
    let raised = match (stem, sign, arguments) {
        ("vmov", "n", &[value]) | ("vmovl", "s" | "u", &[value]) => widen(site, value),
        ("vaddl" | "vaddw", "s" | "u", &[lhs, rhs]) => widened(site, Add, lhs, rhs),
        ("vsubl" | "vsubw", "s" | "u", &[lhs, rhs]) => widened(site, Sub, lhs, rhs),
        ("vabdl", "s" | "u", &[lhs, rhs]) => distance(site, lhs, rhs),
        ("vaba" | "vabal", "s" | "u", &[sum, lhs, rhs]) => {
            let distance = distance(site, lhs, rhs)?;
            site.code.binary(Add, sum, distance)
        }
        ("vmlal" | "vmlsl", "s" | "u", &[sum, lhs, rhs]) => {
            let product = widened(site, Mul, lhs, rhs)?;
            site.code.binary(if stem == "vmlal" { Add } else { Sub }, sum, product)
        }
        _ => return Ok(Rewrite::Keep),
    };
    raised.map(Rewrite::Replace)
}

/// How many arguments a load or store of NEON has since 2.8, which added the alignment.
pub(super) fn neon_memory_arguments(name: &str) -> Option<usize> {
    let &[b'v', first, second, digit @ b'1'..=b'4', ref rest @ ..] = name.as_bytes() else {
        return None;
    };
    let vectors = usize::from(digit - b'0');
    match (&[first, second], rest) {
        (b"ld", b"") => Some(2),
        (b"st", b"") => Some(vectors + 2),
        (b"ld" | b"st", b"lane") => Some(vectors + 3),
        _ => None,
    }
}

pub(super) fn sse(site: &mut Site<'_, '_>, words: &[&str]) -> Result<Rewrite> {
    let Site { arguments, result, .. } = *site;
    let raised = match (words, arguments) {
        (["pmulld"], &[lhs, rhs]) => site.code.binary(BinaryOpcode::Mul, lhs, rhs),
        (["movs", "d"], &[lhs, rhs]) => shuffle(site, lhs, rhs, [2, 1]),
        (["unpckl" | "punpckl", "pd" | "qdq"], &[lhs, rhs]) => shuffle(site, lhs, rhs, [0, 2]),
        (["unpckh" | "punpckh", "pd" | "qdq"], &[lhs, rhs]) => shuffle(site, lhs, rhs, [1, 3]),
        (["shuf", "pd"], &[lhs, rhs, choice]) => {
            let choice = site.code.immediate(choice)?;
            shuffle(site, lhs, rhs, [choice & 1, choice >> 1 & 1 | 2])
        }
        (["movl", "dq"], &[value]) => {
            let zero = site.code.module.null(result);
            shuffle(site, value, zero, [0, 1, 6, 7])
        }
        ([half @ ("loadl" | "loadh"), "pd"], &[vector, address]) => {
            let (element, lane) =
                (load(site, TypeId::DOUBLE, address)?, site.int32((*half == "loadh").into()));
            site.code.add(Op::InsertElement, &[vector, element, lane])
        }
        (["loadu", _], &[address]) => load(site, result, address),
        (["palign", "r", ..], &[high, low, count]) => {
            let count = site.code.immediate(count)?;
            shift_bytes(site, Some(high), Some(low), count)
        }
        ([width @ ("crc32" | "crc64"), bits], &[_, _]) => {
            site.call(&format!("x86.sse42.crc32.{}.{bits}", &width[3..]), result, arguments)
        }
        _ => return Ok(Rewrite::Keep),
    };
    raised.map(Rewrite::Replace)
}

fn load(site: &mut Site<'_, '_>, ty: TypeId, address: Value) -> Result<Value> {
    let address = site.code.pointing_to(address, ty)?;
    site.code.add(Op::Load(ty, UNALIGNED), &[address])
}

pub(super) fn store(site: &mut Site<'_, '_>, address: Value, value: Value) -> Result<Value> {
    let address = site.code.pointing_to(address, site.code.type_of(value))?;
    site.code.add(Op::Store(UNALIGNED), &[address, value])
}

fn shuffle(
    site: &mut Site<'_, '_>,
    lhs: Value,
    rhs: Value,
    lanes: impl IntoIterator<Item = u64>,
) -> Result<Value> {
    let lanes: Box<[_]> = lanes.into_iter().map(|lane| site.int32(lane as i64)).collect();
    let ty = site.code.module.types.vector(lanes.len() as u32, TypeId::I32);
    let mask = site.code.module.aggregate(ty, lanes);
    site.code.add(Op::ShuffleVector, &[lhs, rhs, mask])
}

/// The low half of two registers that are joined and moved right by `count` bytes. `None` is zero.
pub(super) fn shift_bytes(
    site: &mut Site<'_, '_>,
    high: Option<Value>,
    low: Option<Value>,
    count: u64,
) -> Result<Value> {
    let size = if site.name.ends_with("palign.r") { 8 } else { 16 };
    let bytes = site.code.module.types.vector(size as u32, TypeId::I8);
    let (high, low, count) = match count / size {
        0 => (high, low, count),
        1 => (None, high, count - size),
        _ => (None, None, 0),
    };
    let zero = site.code.module.null(bytes);
    let [high, low] =
        [high, low].map(|half| site.code.cast(CastOpcode::BitCast, half.unwrap_or(zero), bytes));
    let moved = shuffle(site, low?, high?, count..count + size)?;
    site.code.cast(CastOpcode::BitCast, moved, site.result)
}
