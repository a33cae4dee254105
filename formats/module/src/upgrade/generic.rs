//! The intrinsics of 2.x that belong to no target, as 3.0 has them.

use super::site::Site;
use crate::error::{Result, unsupported};
use crate::{
    Access, BinaryOpcode, Op, Ordering, Predicate, Rewrite, RmwOpcode, SyncScope, TypeId, Value,
};

/// `words` are the parts of the name.
pub(super) fn raise(site: &mut Site<'_, '_>, words: &[&str]) -> Result<Rewrite> {
    let Site { arguments, result, .. } = *site;
    let access = Access { ordering: Ordering::Monotonic, ..Access::PLAIN };
    let raised = match (words, arguments) {
        ([name @ ("bswap" | "ctpop" | "ctlz" | "cttz"), ..], &[value]) => {
            let ty = site.code.type_of(value);
            let counted = site.call(&format!("{name}.{}", site.suffix_of(value)), ty, arguments)?;
            site.code.resize(counted, result, false)
        }
        ([name @ ("memcpy" | "memmove" | "memset"), ..], &[to, from, size, alignment]) => {
            let pointers = if *name == "memset" { "p0i8" } else { "p0i8.p0i8" };
            let (name, volatile) =
                (format!("{name}.{pointers}.{}", site.suffix_of(size)), site.no());
            site.call(&name, result, &[to, from, size, alignment, volatile])
        }
        (["prefetch"], &[address, write, locality]) => {
            let data_cache = site.int32(1);
            site.call("prefetch", result, &[address, write, locality, data_cache])
        }
        (["init", "trampoline"], &[memory, _, _]) if result != TypeId::VOID => {
            site.call("init.trampoline", TypeId::VOID, arguments)?;
            site.call("adjust.trampoline", result, &[memory])
        }
        (["eh", "typeid", "for", _], &[_]) => {
            let id = site.call("eh.typeid.for", TypeId::I32, arguments)?;
            site.code.resize(id, result, true)
        }
        (["memory", "barrier"], _) => {
            site.code.add(Op::Fence(Ordering::SeqCst, SyncScope::SYSTEM), &[])
        }
        (["atomic", "cmp" | "lcs", ..], &[_, _, _]) => {
            let pair = site
                .code
                .add(Op::CmpXchg { access, failure: access.ordering, weak: false }, arguments)?;
            site.code.member(pair, 0)
        }
        (["atomic", "load", name, ..] | ["atomic", name, ..], &[_, _]) => {
            site.code.add(Op::AtomicRmw(read_modify_write(name)?, access), arguments)
        }
        (["part", "select", ..], &[value, low, high]) => {
            let field = BitField::new(site, value, low, high)?;
            let shifted = site.code.binary(BinaryOpcode::LShr, value, field.start)?;
            field.take(site, shifted)
        }
        (["part", "set", ..], &[value, part, low, high]) => {
            let field = BitField::new(site, value, low, high)?;
            let part = site.code.resize(part, result, false)?;
            let old = site.code.binary(BinaryOpcode::LShr, value, field.start)?;
            let old = site.code.binary(BinaryOpcode::And, old, field.mask)?;
            let new = field.take(site, part)?;
            let changes = site.code.binary(BinaryOpcode::Xor, old, new)?;
            let changes = site.code.binary(BinaryOpcode::Shl, changes, field.start)?;
            site.code.binary(BinaryOpcode::Xor, value, changes)
        }
        _ => return Ok(Rewrite::Keep),
    };
    raised.map(Rewrite::Replace)
}

fn read_modify_write(name: &str) -> Result<RmwOpcode> {
    Ok(match name {
        "swap" => RmwOpcode::Xchg,
        "add" | "las" => RmwOpcode::Add,
        "sub" | "lss" => RmwOpcode::Sub,
        "and" => RmwOpcode::And,
        "nand" => RmwOpcode::Nand,
        "or" => RmwOpcode::Or,
        "xor" => RmwOpcode::Xor,
        "max" => RmwOpcode::Max,
        "min" => RmwOpcode::Min,
        "umax" => RmwOpcode::UMax,
        "umin" => RmwOpcode::UMin,
        _ => return Err(unsupported!("no atomic operation is called `{name}`")),
    })
}

/// The bits from one position to another, both included. They run backwards if the first is higher.
struct BitField {
    start: Value,
    /// How many bits of the integer are not in the field.
    spare: Value,
    /// As many low bits as the field has.
    mask: Value,
    is_reversed: Value,
}

impl BitField {
    fn new(site: &mut Site<'_, '_>, value: Value, from: Value, to: Value) -> Result<Self> {
        let ty = site.code.type_of(value);
        let is_reversed = site.code.compare(Predicate::Ugt, from, to)?;
        let (from, to) = (site.code.resize(from, ty, false)?, site.code.resize(to, ty, false)?);
        let code = &mut *site.code;
        let (start, end) =
            (code.select(is_reversed, to, from)?, code.select(is_reversed, from, to)?);
        let top = code.module.types.scalar_bits(ty).map_or(0, |width| i64::from(width) - 1);
        let (top, ones) = (code.module.integer(ty, top), code.module.integer(ty, -1));
        let span = code.binary(BinaryOpcode::Sub, end, start)?;
        let spare = code.binary(BinaryOpcode::Sub, top, span)?;
        Ok(Self { start, spare, mask: code.binary(BinaryOpcode::LShr, ones, spare)?, is_reversed })
    }

    /// The low bits of `value`, in the field's direction.
    fn take(&self, site: &mut Site<'_, '_>, value: Value) -> Result<Value> {
        let ty = site.code.type_of(value);
        let forwards = site.code.binary(BinaryOpcode::And, value, self.mask)?;
        let mirrored =
            site.call(&format!("bitreverse.{}", site.suffix_of(value)), ty, &[forwards])?;
        let backwards = site.code.binary(BinaryOpcode::LShr, mirrored, self.spare)?;
        site.code.select(self.is_reversed, backwards, forwards)
    }
}
