//! From the intrinsics of 3.0 to those of LLVM 22.

use super::site::Site;
use super::vectors::{neon_memory_arguments, shift_bytes, store};
use crate::error::{Result, unsupported};
use crate::{
    Attribute, AttributeKind, CastOpcode, FloatKind, Module, Op, Rewrite, Slot, Type, TypeId, Value,
};

/// The first words of the intrinsics that have kept their names and parameters.
const UNCHANGED: &str = "adjust arm bitreverse bswap cos ctpop eh exp exp2 expect fma gcread gcroot \
    gcwrite init log log10 log2 pcmarker pow ppc readcyclecounter returnaddress sadd sin smul sqrt \
    ssub stackprotector trap uadd umul usub x86 xcore";

pub(super) fn raise(site: &mut Site<'_, '_>) -> Result<Rewrite> {
    let Site { name, arguments, result, .. } = *site;
    let words: Vec<_> = name.split('.').collect();
    let (no, returned) = (site.no(), site.code.module.types.suffix(result));
    let raised = match (&words[..], arguments) {
        (["lifetime" | "invariant", ..] | ["var", "annotation"], _) => {
            site.code.module.dropped.note(&format!("call of llvm.{name}"));
            return Ok(if result == TypeId::VOID {
                Rewrite::Remove
            } else {
                Rewrite::Replace(site.code.module.null(result))
            });
        }
        (["annotation", ..] | ["ptr", "annotation", ..], &[value, ..]) => {
            site.code.module.dropped.note("annotation");
            Ok(value)
        }
        ([name @ ("memcpy" | "memmove" | "memset"), ..], &[to, from, size, align, volatile]) => {
            // The alignment has gone from an argument to attributes of the pointers.
            let alignment = site.code.immediate(align)?;
            let pointers: &[_] = if *name == "memset" { &[to] } else { &[to, from] };
            let suffixes: Vec<_> =
                pointers.iter().chain([&size]).map(|&it| site.suffix_of(it)).collect();
            let name = format!("{name}.{}", suffixes.join("."));
            let made = site.call(&name, TypeId::VOID, &[to, from, size, volatile])?;
            if let Value::Instruction(id) = made
                && let Op::Call(call) = &mut site.code.body[id].op
                && alignment.is_power_of_two()
            {
                let aligned = Attribute::Integer(AttributeKind::Alignment, alignment);
                let slots = (1..=pointers.len() as u32).map(Slot);
                call.attributes =
                    site.code.module.attributes.add(slots.map(|it| (it, aligned.clone())));
            }
            Ok(made)
        }
        ([name @ ("ctlz" | "cttz"), ..], &[value]) => {
            site.call(&format!("{name}.{returned}"), result, &[value, no])
        }
        (["powi", ..], _) => site.call(&format!("powi.{returned}.i32"), result, arguments),
        (["objectsize", ..], &[object, least]) => {
            site.call(&format!("objectsize.{returned}.p0"), result, &[object, least, no, no])
        }
        (["flt", "rounds"], _) => site.call("get.rounding", result, &[]),
        (
            [
                "va_start" | "va_end" | "va_copy" | "stacksave" | "stackrestore" | "frameaddress"
                | "prefetch",
            ],
            _,
        )
        | (["eh", "typeid", "for"], _) => site.call(&format!("{name}.p0"), result, arguments),
        (["convert", direction, "fp16"], &[value]) => {
            let half = site.code.module.types.add(Type::Float(FloatKind::Half));
            let [first, second] = match *direction {
                "to" => [CastOpcode::FpTrunc, CastOpcode::BitCast],
                _ => [CastOpcode::BitCast, CastOpcode::FpExt],
            };
            site.code
                .cast(first, value, half)
                .and_then(|value| site.code.cast(second, value, result))
        }
        _ => return for_target(site, &words, arguments),
    };
    raised.map(Rewrite::Replace)
}

fn for_target(site: &mut Site<'_, '_>, words: &[&str], arguments: &[Value]) -> Result<Rewrite> {
    let (result, no) = (site.result, site.no());
    let raised = match (words, arguments) {
        (["arm", "neon", name, vector], _) if neon_memory_arguments(name).is_some() => {
            let suffix = if name.starts_with("vld") {
                format!("{vector}.p0")
            } else {
                format!("p0.{vector}")
            };
            site.call(&format!("arm.neon.{name}.{suffix}"), result, arguments)
        }
        (["arm", "neon", "vcnt", vector], _) => {
            site.call(&format!("ctpop.{vector}"), result, arguments)
        }
        (["arm", "neon", "vclz", vector], &[value]) => {
            site.call(&format!("ctlz.{vector}"), result, &[value, no])
        }
        (["x86", "sse2", direction @ ("psrl" | "psll"), "dq", unit @ ..], &[value, count]) => {
            let count = site.code.immediate(count)? / if unit.is_empty() { 8 } else { 1 };
            match (*direction, 16u64.checked_sub(count)) {
                ("psrl", _) => shift_bytes(site, None, Some(value), count),
                (_, rest) => shift_bytes(site, Some(value), None, rest.unwrap_or(0)),
            }
        }
        (["x86", _, "storeu", _], &[address, value]) => store(site, address, value),
        (["x86", "sse42", "crc32", "64", "8"], &[sum, byte]) => {
            let sum = site.code.resize(sum, TypeId::I32, false)?;
            let sum = site.call("x86.sse42.crc32.32.8", TypeId::I32, &[sum, byte])?;
            site.code.resize(sum, result, false)
        }
        (["x86", "mmx", ..], _) => mmx(site, arguments),
        _ if !UNCHANGED.split(' ').any(|word| word == words[0]) => {
            Err(unsupported!("LLVM 22 has nothing that does what this intrinsic did"))
        }
        _ if site.code.module.types[result].has_identity() => {
            site.call(site.name, result, arguments)
        }
        _ => return Ok(Rewrite::Keep),
    };
    raised.map(Rewrite::Replace)
}

/// A register of MMX has been any vector of 64 bits, then `x86_mmx`, and is now `<1 x i64>`.
fn mmx(site: &mut Site<'_, '_>, arguments: &[Value]) -> Result<Value> {
    let register = site.code.module.types.vector(1, TypeId::I64);
    let present = |site: &Site<'_, '_>, ty| match site.code.module.types[ty] {
        Type::X86Mmx | Type::Vector { .. } => register,
        _ => ty,
    };
    let mut cast = |&value: &Value| {
        let ty = present(site, site.code.type_of(value));
        site.code.cast(CastOpcode::BitCast, value, ty)
    };
    let arguments: Vec<_> = arguments.iter().map(&mut cast).collect::<Result<_>>()?;
    let value = site.call(site.name, present(site, site.result), &arguments)?;
    site.code.cast(CastOpcode::BitCast, value, site.result)
}

/// Each constructor and destructor has had a third field since 3.5.
pub(crate) fn widen_constructors(module: &mut Module) {
    for name in ["llvm.global_ctors", "llvm.global_dtors"] {
        let Some(id) = module.find(name).filter(|&id| module[id].function().is_none()) else {
            continue;
        };
        let Some(list) = module[id].operands().next() else { continue };
        let pair = |&entry: &Value| <[Value; 2]>::try_from(module.constants.operands(entry)).ok();
        let pairs: Option<Vec<_>> = module.constants.operands(list).iter().map(pair).collect();
        let old = module.types[module[id].value_type].members().next();
        let fields = old.map(|entry| Vec::from_iter(module.types[entry].members()));
        let (Some(pairs), Some(&[priority, function])) = (pairs, fields.as_deref()) else {
            continue;
        };
        let pointer = module.types.pointer();
        let entry = module.types.structure(&[priority, function, pointer]);
        let null = module.null(pointer);
        let entries =
            pairs.iter().map(|it| module.aggregate(entry, [it[0], it[1], null])).collect();
        let list = module.array_of(entry, entries);
        let list = if pairs.is_empty() { module.null(module.constant_type(list)) } else { list };
        module[id].value_type = module.constant_type(list);
        module[id].ty = module.types.pointer_to(module.constant_type(list), 0);
        module[id].operands_mut().for_each(|initializer| *initializer = list);
    }
}
