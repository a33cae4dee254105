//! Which intrinsic becomes what. Those on memory, the stack and hints are lowered here.

use super::Lowering;
use crate::error::{Result, unsupported};
use crate::legacy::{is_from_3_0, lacks};
use crate::{
    Attribute, AttributeKind, BinaryOpcode, Call, CastOpcode, Constant, InstructionId, Op, Rewrite,
    Slot, TypeId, Value,
};

/// Those that have the same parameters in 3.0, where their names have no types.
const UNCHANGED: &str = "adjust.trampoline eh.dwarf.cfa eh.sjlj.longjmp eh.sjlj.lsda eh.sjlj.setjmp \
    eh.typeid.for eh.unwind.init flt.rounds frameaddress init.trampoline pcmarker readcyclecounter \
    returnaddress stackrestore stacksave trap va_copy va_end va_start";

/// Those of SSE and SSE2 that have had one name and type ever since 3.0, after `x86.`.
const UNCHANGED_X86: &str = "sse.cmp.ps sse.cmp.ss sse.comieq.ss sse.comige.ss sse.comigt.ss \
    sse.comile.ss sse.comilt.ss sse.comineq.ss sse.cvtss2si sse.cvtss2si64 sse.cvttss2si sse.cvttss2si64 \
    sse.ldmxcsr sse.max.ps sse.max.ss sse.min.ps sse.min.ss sse.movmsk.ps sse.rcp.ps sse.rcp.ss \
    sse.rsqrt.ps sse.rsqrt.ss sse.sfence sse.stmxcsr sse2.clflush sse2.cmp.pd sse2.cmp.sd \
    sse2.cvtpd2dq sse2.cvtpd2ps sse2.cvtps2dq sse2.cvtsd2si sse2.cvtsd2si64 sse2.cvtsd2ss sse2.cvttpd2dq \
    sse2.cvttps2dq sse2.cvttsd2si sse2.cvttsd2si64 sse2.lfence sse2.max.pd sse2.max.sd sse2.mfence \
    sse2.min.pd sse2.min.sd sse2.movmsk.pd sse2.packssdw.128 sse2.packsswb.128 sse2.packuswb.128 \
    sse2.pavg.b sse2.pavg.w sse2.pmadd.wd sse2.pmovmskb.128 sse2.pmulh.w sse2.pmulhu.w sse2.psad.bw \
    sse2.psll.d sse2.psll.q sse2.psll.w sse2.pslli.d sse2.pslli.q sse2.pslli.w sse2.psra.d sse2.psra.w \
    sse2.psrai.d sse2.psrai.w sse2.psrl.d sse2.psrl.q sse2.psrl.w sse2.psrli.d sse2.psrli.q sse2.psrli.w";

/// Hints with no result that code depends on.
const HINTS: &str = "assume codeview.annotation dbg.addr dbg.assign dbg.declare dbg.label dbg.value \
    donothing experimental.noalias.scope.decl fake.use invariant.end invariant.start pseudoprobe \
    sideeffect var.annotation";

/// Hints that give their first argument.
const IDENTITIES: &str = "annotation arithmetic.fence invariant.group.barrier launder.invariant.group \
    ptr.annotation ssa.copy strip.invariant.group";

fn is_among(names: &str, name: &str) -> bool {
    names.split(' ').any(|known| known == name)
}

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

impl Lowering<'_, '_> {
    /// `full_name` is what follows `llvm.`.
    pub(super) fn intrinsic(
        &mut self,
        id: InstructionId,
        call: Call,
        full_name: &str,
        arguments: &[Value],
    ) -> Result<Rewrite> {
        let (name, ty) = (base_name(full_name), self.code.body[id].ty);
        let is_old = is_from_3_0(self.code.module);
        if is_old
            || full_name.strip_prefix("x86.").is_some_and(|name| is_among(UNCHANGED_X86, name))
        {
            // 2.x may give `prefetch` fewer parameters, and its bit fields become `bitreverse`.
            if !matches!(name, "prefetch" | "bitreverse") {
                return Ok(self.redirect(id, call, full_name));
            }
        }
        let module = &mut *self.code.module;
        let is_new = |(_, it): &(Slot, &Attribute)| {
            !matches!(it.kind(), Some(AttributeKind::Alignment | AttributeKind::NoUnwind))
        };
        module.dropped.add(
            "attribute of a call of an intrinsic",
            module.attributes.iter(call.attributes).filter(is_new).count(),
        );
        let result = if is_among(HINTS, name) {
            module.dropped.note(&format!("llvm.{name}"));
            if ty == TypeId::VOID { return Ok(Rewrite::Remove) } else { module.undef(ty) }
        } else if let (true, &[first, ..]) = (is_among(IDENTITIES, name), arguments) {
            module.dropped.note(&format!("llvm.{name}"));
            first
        } else if is_among(UNCHANGED, name) {
            self.plain(name, ty, arguments)?
        } else if let Some(result) = self.on_memory(name, call, ty, arguments)? {
            result
        } else if let Some(result) = self.on_integers(name, ty, arguments)? {
            result
        } else if let Some(result) = self.on_floats(name, ty, arguments)? {
            result
        } else if let Some(result) = self.on_vectors(name, call, ty, arguments)? {
            result
        } else if let Some(result) = self.on_the_rest(name, ty, arguments)? {
            result
        } else {
            return Err(unsupported!("LLVM 3.0 has no equivalent of this intrinsic"));
        };
        if ty == TypeId::VOID {
            return Ok(Rewrite::Remove);
        }
        self.code.module.expect(self.type_of(result), ty)?;
        Ok(Rewrite::Replace(result))
    }

    /// Keeps a call, of a declaration like the one that it had.
    fn redirect(&mut self, id: InstructionId, call: Call, name: &str) -> Rewrite {
        let function = self.declare(&format!("llvm.{name}"), call.function_type);
        let old = std::mem::replace(&mut self.code.body.operands_mut(id)[0], function.into());
        if let (Value::Global(old), true) = (old, is_from_3_0(self.code.module)) {
            self.code.module[function].attributes = self.code.module[old].attributes;
        }
        Rewrite::Keep
    }

    /// Calls an intrinsic that 3.0 has for address space 0 only.
    fn plain(&mut self, name: &str, ty: TypeId, arguments: &[Value]) -> Result<Value> {
        let mut types = arguments.iter().map(|&it| self.type_of(it)).chain([ty]);
        let is_elsewhere = types.any(|ty| self.code.module.types.address_space(ty) > Some(0));
        lacks(is_elsewhere, format_args!("llvm.{name} outside address space 0"))?;
        self.call(&format!("llvm.{name}"), ty, arguments)
    }

    /// In bytes, for the argument at `position`.
    pub(super) fn argument_alignment(&self, call: Call, position: u32) -> u64 {
        match self.code.module.attributes.find(
            call.attributes,
            Slot(position + 1),
            AttributeKind::Alignment,
        ) {
            Some(&Attribute::Integer(_, bytes)) => bytes,
            _ => 1,
        }
    }

    fn bytes(&mut self, pointer: Value) -> Result<Value> {
        self.pointing_to(pointer, TypeId::I8)
    }

    fn on_memory(
        &mut self,
        name: &str,
        call: Call,
        ty: TypeId,
        arguments: &[Value],
    ) -> Result<Option<Value>> {
        Ok(Some(match (name, arguments) {
            // Up to 6, the alignment was an argument, as in 3.0.
            (
                "memcpy" | "memmove" | "memset" | "memcpy.inline" | "memset.inline",
                &[to, source, length, ref alignment @ .., is_volatile],
            ) => {
                self.code
                    .module
                    .dropped
                    .note_if(name.ends_with(".inline"), "inline, of memcpy or memset");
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
                self.call(
                    &full_name,
                    ty,
                    &[to, source, length, *alignment.first().unwrap_or(&stated), is_volatile],
                )?
            }
            // From 22 on there is no size, and -1 stands for the whole object.
            ("lifetime.start" | "lifetime.end", &[ref size @ .., pointer]) => {
                let (whole, pointer) = (self.integer(TypeId::I64, -1), self.bytes(pointer)?);
                self.plain(name, ty, &[*size.first().unwrap_or(&whole), pointer])?
            }
            ("prefetch", &[pointer, is_write, locality, ref cache @ ..]) => {
                let data = self.integer(TypeId::I32, 1);
                self.plain(
                    name,
                    ty,
                    &[pointer, is_write, locality, *cache.first().unwrap_or(&data)],
                )?
            }
            ("objectsize", &[pointer, is_least, ..]) => {
                let pointer = self.bytes(pointer)?;
                self.plain(&format!("{name}.{}", self.suffix(ty)), ty, &[pointer, is_least])?
            }
            ("gcroot", [_, _]) => self.with_slot(name, ty, arguments, 0)?,
            ("gcread" | "stackprotector", [_, _]) => self.with_slot(name, ty, arguments, 1)?,
            ("gcwrite", [_, _, _]) => self.with_slot(name, ty, arguments, 2)?,
            ("threadlocal.address", &[variable]) => variable,
            ("load.relative", &[table, offset]) => {
                let entry = self.code.gep(TypeId::I8, table, &[offset])?;
                let entry = self.pointing_to(entry, TypeId::I32)?;
                let distance = self.code.load(TypeId::I32, entry)?;
                self.code.gep(TypeId::I8, table, &[distance])?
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
            })?,
            ("clear_cache", &[_, _]) => self.call("__clear_cache", ty, arguments)?,
            _ => return Ok(None),
        }))
    }

    /// Calls an intrinsic whose parameter at `position` is an `i8**`.
    fn with_slot(
        &mut self,
        name: &str,
        ty: TypeId,
        arguments: &[Value],
        position: u32,
    ) -> Result<Value> {
        let result = self.plain(name, ty, arguments)?;
        let module = &mut *self.code.module;
        let pointee = Attribute::Type(AttributeKind::ElementType, module.types.pointer());
        let function = self.names[&crate::Name::from(&*format!("llvm.{name}"))];
        module[function].attributes = module.attributes.add([(Slot(position + 1), pointee)]);
        Ok(result)
    }

    fn on_the_rest(
        &mut self,
        name: &str,
        ty: TypeId,
        arguments: &[Value],
    ) -> Result<Option<Value>> {
        Ok(Some(match (name, arguments) {
            ("expect" | "expect.with.probability", &[value, likely, ..]) => {
                self.code.module.dropped.note_if(name != "expect", "probability of llvm.expect");
                self.each_lane(ty, &[value, likely], |this, ty, lane| {
                    this.overloaded("expect", ty, lane)
                })?
            }
            ("is.constant", &[value]) => {
                let constant = self.code.module.constants.get(value);
                let is_number = matches!(
                    constant,
                    Some(Constant::Integer(_) | Constant::WideInteger(_) | Constant::Float(_))
                );
                self.integer(ty, is_number.into())
            }
            ("allow.runtime.check" | "allow.ubsan.check", _) => self.integer(ty, 1),
            ("ubsantrap", _) => {
                self.code.module.dropped.note("code of llvm.ubsantrap");
                self.plain("trap", ty, &[])?
            }
            ("get.rounding", []) => self.plain("flt.rounds", ty, &[])?,
            ("eh.return", &[_, _]) => self.overloaded(name, ty, arguments)?,
            ("convert.to.fp16", &[value]) if self.type_of(value) == TypeId::FLOAT => {
                self.plain(name, ty, arguments)?
            }
            ("convert.from.fp16", &[_]) => {
                let float = self.plain(name, TypeId::FLOAT, arguments)?;
                if ty == TypeId::FLOAT {
                    float
                } else {
                    self.code.add(Op::Cast { opcode: CastOpcode::FpExt, to: ty }, &[float])?
                }
            }
            _ => return Ok(None),
        }))
    }
}
