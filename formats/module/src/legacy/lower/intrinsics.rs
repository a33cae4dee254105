//! Which intrinsic becomes what. Those on memory, the stack and hints are lowered here.

use super::Lowering;
use crate::error::{Error, Result, unsupported};
use crate::legacy::hints::{self, Sort, is_listed};
use crate::legacy::{attributes, is_from_3_0, lacks};
use crate::{
    Attribute, AttributeKind, BinaryOpcode, Call, CastOpcode, Constant, InstructionId, Rewrite,
    Slot, TypeId, Value,
};

/// Those that have the same parameters in 3.0, where their names have no types.
const UNCHANGED: &str = "adjust.trampoline, eh.dwarf.cfa, eh.sjlj.longjmp, eh.sjlj.lsda, \
    eh.sjlj.setjmp, eh.typeid.for, eh.unwind.init, flt.rounds, init.trampoline, pcmarker, \
    readcyclecounter, stackrestore, stacksave, trap, va_copy, va_end, va_start";

/// The hints that give their first argument. No code depends on the result of any other.
const IDENTITIES: &str = "annotation, arithmetic.fence, invariant.group.barrier, \
    launder.invariant.group, ptr.annotation, ssa.copy, strip.invariant.group";

/// An intrinsic's name without the types that it is overloaded on.
fn base_name(name: &str) -> &str {
    let is_type = |part: &str| {
        let rest = ["nxv", "ppcf", "bf", "v", "i", "f", "p", "a"]
            .iter()
            .find_map(|it| part.strip_prefix(it));
        part != "v2" && rest.is_some_and(|rest| rest.starts_with(|it: char| it.is_ascii_digit()))
    };
    let mut dots = name.match_indices('.').map(|(at, _)| at);
    &name[..dots
        .find(|&at| is_type(name[at + 1..].split('.').next().unwrap_or("")))
        .unwrap_or(name.len())]
}

/// A call of an intrinsic. Each group of lowerings hands one that it does not know to the next.
#[derive(Clone, Copy)]
pub(super) struct Intrinsic<'a> {
    /// What follows `llvm.`, without the types that it is overloaded on.
    pub(super) name: &'a str,
    /// The same, with those types.
    pub(super) full_name: &'a str,
    pub(super) call: Call,
    pub(super) ty: TypeId,
    pub(super) arguments: &'a [Value],
}

pub(super) fn no_equivalent() -> Error {
    unsupported!("LLVM 3.0 has no equivalent of this intrinsic")
}

impl Lowering<'_, '_, '_> {
    /// `full_name` is what follows `llvm.`.
    pub(super) fn intrinsic(
        &mut self,
        id: InstructionId,
        call: Call,
        full_name: &str,
        arguments: &[Value],
    ) -> Result<Rewrite> {
        let (name, ty) = (base_name(full_name), self.code.body[id].ty);
        // 2.x may give `prefetch` fewer parameters, and its bit fields become `bitreverse`.
        if is_from_3_0(self.code.module) && !matches!(name, "prefetch" | "bitreverse") {
            // The call stays, with a new declaration that is like the old one.
            let function = self.declare(&format!("llvm.{full_name}"), call.function_type);
            let old = std::mem::replace(&mut self.code.body.operands_mut(id)[0], function.into());
            if let Value::Global(old) = old {
                self.code.module[function].attributes = self.code.module[old].attributes;
            }
            return Ok(Rewrite::Keep);
        }
        let label = Sort::Intrinsic.label(name);
        let result = if hints::reason(&label).is_some() {
            self.code.module.dropped.note(&label);
            match arguments.first() {
                _ if ty == TypeId::VOID => return Ok(Rewrite::Remove),
                Some(&first) if is_listed(IDENTITIES, name) => first,
                _ => self.code.module.undef(ty),
            }
        } else if is_listed(UNCHANGED, name) {
            self.plain(name, ty, arguments)?
        } else if is_listed("ppc.*, x86.mmx.*, xcore.*", name) {
            return Err(unsupported!(
                "this intrinsic is not among those that are written for LLVM 3.0"
            ));
        } else {
            self.on_processor(Intrinsic { name, full_name, call, ty, arguments })?
        };
        if ty == TypeId::VOID {
            return Ok(Rewrite::Remove);
        }
        self.code.module.expect(self.type_of(result), ty)?;
        Ok(Rewrite::Replace(result))
    }

    /// Calls an intrinsic that 3.0 has for address space 0 only.
    pub(super) fn plain(&mut self, name: &str, ty: TypeId, arguments: &[Value]) -> Result<Value> {
        let mut types = arguments.iter().map(|&it| self.type_of(it)).chain([ty]);
        let is_elsewhere = types.any(|ty| self.code.module.types.address_space(ty) > Some(0));
        lacks!(is_elsewhere, "llvm.{name} outside address space 0")?;
        self.call(&format!("llvm.{name}"), ty, arguments)
    }

    /// In bytes, for the argument at `position`.
    pub(super) fn argument_alignment(&self, call: Call, position: u32) -> u64 {
        let slot = Slot(position + 1);
        match self.code.module.attributes.find(call.attributes, slot, AttributeKind::Alignment) {
            Some(&Attribute::Integer(_, bytes)) => bytes,
            _ => 1,
        }
    }

    fn bytes(&mut self, pointer: Value) -> Result<Value> {
        self.code.pointing_to(pointer, TypeId::I8)
    }

    pub(super) fn on_memory(&mut self, intrinsic: Intrinsic<'_>) -> Result<Value> {
        let Intrinsic { name, call, ty, arguments, .. } = intrinsic;
        match (name, arguments) {
            // Up to 6, the alignment was an argument, as in 3.0.
            (
                "memcpy" | "memmove" | "memset" | "memcpy.inline" | "memset.inline",
                &[to, source, length, ref alignment @ .., is_volatile],
            ) => {
                // Such a copy must not become a call, since it may be the body of `memcpy`.
                if name.ends_with(".inline") {
                    let label = self.verdicts.may_drop(Sort::Intrinsic, name, "")?;
                    self.code.module.dropped.note(&label);
                }
                let (name, to) = (name.trim_end_matches(".inline"), self.bytes(to)?);
                let mut full_name = format!("llvm.{name}.{}", self.suffix(self.type_of(to)));
                let (mut source, mut bytes) = (source, self.argument_alignment(call, 0));
                if name != "memset" {
                    (source, bytes) =
                        (self.bytes(source)?, bytes.min(self.argument_alignment(call, 1)));
                    full_name += &format!(".{}", self.suffix(self.type_of(source)));
                }
                full_name += &format!(".{}", self.suffix(self.type_of(length)));
                let stated = self.integer(TypeId::I32, bytes.min(1 << 29) as i64);
                let alignment = *alignment.first().unwrap_or(&stated);
                self.call(&full_name, ty, &[to, source, length, alignment, is_volatile])
            }
            // From 22 on there is no size, and -1 stands for the whole object.
            ("lifetime.start" | "lifetime.end", &[ref size @ .., pointer]) => {
                let (whole, pointer) = (self.integer(TypeId::I64, -1), self.bytes(pointer)?);
                self.plain(name, ty, &[*size.first().unwrap_or(&whole), pointer])
            }
            ("prefetch", &[pointer, is_write, locality, ref cache @ ..]) => {
                let data = self.integer(TypeId::I32, 1);
                let cache = *cache.first().unwrap_or(&data);
                self.plain(name, ty, &[pointer, is_write, locality, cache])
            }
            ("objectsize", &[pointer, is_least, ..]) => {
                let pointer = self.bytes(pointer)?;
                self.plain(&format!("{name}.{}", self.suffix(ty)), ty, &[pointer, is_least])
            }
            ("gcroot" | "gcread" | "stackprotector", [_, _]) | ("gcwrite", [_, _, _]) => {
                let result = self.plain(name, ty, arguments)?;
                // One parameter is an `i8**`: the first of `gcroot`, and the last of the others.
                let slot = Slot(if name == "gcroot" { 1 } else { arguments.len() as u32 });
                let module = &mut *self.code.module;
                let pointee = Attribute::Type(AttributeKind::ElementType, module.types.pointer());
                let function = self.shared.names[&crate::Name::from(&*format!("llvm.{name}"))];
                module[function].attributes = module.attributes.add([(slot, pointee)]);
                Ok(result)
            }
            ("threadlocal.address", &[variable]) => Ok(variable),
            ("load.relative", &[table, offset]) => {
                let entry = self.code.gep(TypeId::I8, table, &[offset])?;
                let entry = self.code.pointing_to(entry, TypeId::I32)?;
                let distance = self.code.load(TypeId::I32, entry)?;
                self.code.gep(TypeId::I8, table, &[distance])
            }
            // Moving the pointer keeps what it is derived from, which a cast from an integer would not.
            ("ptrmask", &[_, _]) => self.each_lane(ty, arguments, |this, ty, lane| {
                let address =
                    this.code.cast(CastOpcode::PtrToInt, lane[0], this.type_of(lane[1]))?;
                let masked = this.binary(BinaryOpcode::And, address, lane[1])?;
                let (distance, base) =
                    (this.binary(BinaryOpcode::Sub, masked, address)?, this.bytes(lane[0])?);
                let moved = this.code.gep(TypeId::I8, base, &[distance])?;
                this.code.cast(CastOpcode::BitCast, moved, ty)
            }),
            ("clear_cache", &[_, _]) => self.call("__clear_cache", ty, arguments),
            _ => self.on_integers(intrinsic),
        }
    }

    pub(super) fn on_the_rest(&mut self, intrinsic: Intrinsic<'_>) -> Result<Value> {
        let Intrinsic { name, ty, arguments, .. } = intrinsic;
        match (name, arguments) {
            ("expect" | "expect.with.probability", &[value, likely, ..]) => {
                self.code.module.dropped.note_if(name != "expect", "probability of llvm.expect");
                self.each_lane(ty, &[value, likely], |this, ty, lane| {
                    this.overloaded("expect", ty, lane)
                })
            }
            ("is.constant", &[value]) => {
                let constant = self.code.module.constants.get(value);
                let is_number = matches!(
                    constant,
                    Some(Constant::Integer(_) | Constant::WideInteger(_) | Constant::Float(_))
                );
                Ok(self.integer(ty, is_number.into()))
            }
            ("allow.runtime.check" | "allow.ubsan.check", _) => Ok(self.integer(ty, 1)),
            ("ubsantrap", _) => {
                self.code.module.dropped.note("code of llvm.ubsantrap");
                self.plain("trap", ty, &[])
            }
            ("sideeffect", []) => self.side_effect(),
            ("frameaddress" | "returnaddress", &[depth]) => {
                let module = &self.code.module;
                let list = module[self.code.function].attributes;
                let kept = attributes::text(&module.attributes, list, "frame-pointer");
                if self.code.immediate(depth)? > 0 && kept.is_some_and(|frames| frames != "none") {
                    let (feature, advice) =
                        ("attribute \"frame-pointer\"", "give llc -disable-fp-elim");
                    self.verdicts.needs_flag(feature, "frame-pointer", advice)?;
                }
                self.plain(name, ty, arguments)
            }
            ("get.rounding", []) => self.plain("flt.rounds", ty, &[]),
            ("eh.return", &[_, _]) => self.overloaded(name, ty, arguments),
            ("convert.to.fp16", &[value]) if self.type_of(value) == TypeId::FLOAT => {
                self.plain(name, ty, arguments)
            }
            ("convert.from.fp16", &[_]) => {
                let float = self.plain(name, TypeId::FLOAT, arguments)?;
                self.code.cast(CastOpcode::FpExt, float, ty)
            }
            _ => Err(no_equivalent()),
        }
    }
}
