//! Which intrinsic becomes what. Those on memory, the stack and hints are lowered here.

use super::Lowering;
use crate::downgrade::{AMD_GPUS, attributes, hints, is_for, is_from_3_0, lacks};
use crate::error::{Error, Result, refusal};
use crate::release::{Feature, Sort, base_name, is_listed};
use crate::{
    Attribute, AttributeKind, AttributesId, BinaryOpcode, Call, CallKind, CastOpcode, Constant,
    Dialect, GlobalId, InstructionId, Name, Op, Rewrite, Slot, TypeId, Value,
};

/// The hints that give their first argument. No code depends on the result of any other.
const IDENTITIES: &str = "annotation, arithmetic.fence, invariant.group.barrier, \
    launder.invariant.group, ptr.annotation, ssa.copy, strip.invariant.group";

/// A call of an intrinsic. Each group of lowerings hands one that it does not know to the next.
#[derive(Clone, Copy)]
pub(super) struct Intrinsic<'a> {
    /// What follows `llvm.`, without the types that it is overloaded on.
    pub(super) name: &'a str,
    pub(super) call: Call,
    pub(super) ty: TypeId,
    pub(super) arguments: &'a [Value],
}

pub(super) fn no_equivalent() -> Error {
    refusal!("has no equivalent of this intrinsic")
}

impl Lowering<'_, '_, '_> {
    /// Lowers a call of the intrinsic that was declared as `old`.
    pub(super) fn intrinsic(
        &mut self,
        id: InstructionId,
        call: Call,
        old: GlobalId,
    ) -> Result<Rewrite> {
        let name = self.shared.base_names.get(&old).copied();
        // 2.x may give `prefetch` fewer parameters, and its bit fields become `bitreverse`.
        if is_from_3_0(self.code.module) && !matches!(name, Some("prefetch" | "bitreverse")) {
            let function = self.declare(self.code.module[old].name.clone(), call.function_type);
            self.code.module[function].attributes = self.code.module[old].attributes;
            self.code.body.operands_mut(id)[0] = function.into();
            return Ok(Rewrite::Keep);
        }
        let name = self.respelled(name.ok_or_else(no_equivalent)?, self.code.body[id].ty);
        if name.starts_with("dbg.") {
            let mut arguments = self.code.body.operands(id)[1..].to_vec();
            if name == "dbg.value"
                && arguments.len() == 4
                && self.code.module.constants.as_integer(arguments.remove(1)) != Some(0)
            {
                return Ok(self.drop_hint("debug record"));
            }
            return self.debug_call(name, arguments);
        }
        let is_invoke = call.kind == CallKind::Invoke;
        lacks!(is_invoke && self.lacks(Feature::UnknownIntrinsics), "invoke of an intrinsic")?;
        if self.means_the_same(name, self.code.body[id].ty)
            && let Some(function) = self.declaration(name, call.function_type, call.attributes)?
        {
            self.code.body.operands_mut(id)[0] = function.into();
            return Ok(Rewrite::Keep);
        }
        if self.code.body[id].op.is_terminator() {
            return Err(no_equivalent());
        }
        let (ty, arguments) = (self.code.body[id].ty, &self.code.body.operands(id)[1..].to_vec());
        let first_added = self.code.body.instruction_count();
        let result = self.on_hints(Intrinsic { name, call, ty, arguments })?;
        self.hand_over(id, first_added);
        if ty == TypeId::VOID {
            return Ok(Rewrite::Remove);
        }
        self.code.module.expect(self.type_of(result), ty)?;
        Ok(Rewrite::Replace(result))
    }

    /// NEON's pairwise sum of floats once had the name of the one for integers.
    fn respelled(&self, name: &'static str, ty: TypeId) -> &'static str {
        const SHARED: &str = "aarch64.neon.addp";
        const OWN: &str = "aarch64.neon.faddp";
        match name {
            SHARED | OWN if self.code.module.types.float_kind(ty).is_some() => {
                if self.verdicts.release.has_intrinsic(OWN) { OWN } else { SHARED }
            }
            _ => name,
        }
    }

    /// If one call has been added for the call `id`, it gets the flags of that.
    fn hand_over(&mut self, id: InstructionId, first_added: usize) {
        let body = &mut self.code.body;
        let new = InstructionId::at(first_added);
        if body.instruction_count() == first_added + 1
            && matches!(body[new].op, Op::Call(_))
            && body[new].ty == body[id].ty
        {
            body[new].flags = std::mem::take(&mut body[id].flags);
        }
    }

    /// Whether the release's intrinsic of this name, if it has one, does what the module's does.
    fn means_the_same(&self, name: &str, ty: TypeId) -> bool {
        let is_from_before_5 = self.code.module.dialect < Dialect::V5;
        match name {
            "sqrt" => is_from_before_5 || !self.lacks(Feature::DefinedNans),
            _ if name.contains("comi") => is_from_before_5 || !self.lacks(Feature::DefinedNans),
            "fshl" | "fshr" => {
                self.code.module.types.scalar_bits(ty).is_some_and(u32::is_power_of_two)
                    || !self.lacks(Feature::AnyFunnelShifts)
            }
            "smul.with.overflow" => !self.multiplies_in_library(ty),
            // The walk needs frame pointers, which are a flag of `llc` there.
            "frameaddress" | "returnaddress" => !self.lacks(Feature::TargetAttributes),
            "canonicalize" => {
                is_for(self.code.module, AMD_GPUS) || !self.lacks(Feature::CanonicalFloats)
            }
            _ => true,
        }
    }

    /// The release's declaration of an intrinsic with the function type `ty`, if it has that form.
    pub(super) fn declaration(
        &mut self,
        name: &'static str,
        ty: TypeId,
        attributes: Option<AttributesId>,
    ) -> Result<Option<GlobalId>> {
        if let Some(&known) = self.shared.intrinsics.get(&(name, ty, attributes)) {
            return Ok(known);
        }
        let module = &mut *self.code.module;
        let element = |(slot, attribute): (Slot, &Attribute)| match *attribute {
            Attribute::Type(AttributeKind::ElementType, ty) => Some((slot.0 as usize, ty)),
            _ => None,
        };
        let stated: Vec<_> = module.attributes.iter(attributes).filter_map(element).collect();
        let function =
            self.verdicts.release.declare(&mut module.types, name, ty, &stated).map(|it| {
                let function = self.declare(Name::from(&*it.name), ty);
                self.shared.pointees.insert(function, it.pointees);
                function
            });
        lacks!(
            function.is_some_and(|it| self.code.module[it].value_type != ty),
            "name for this form of llvm.{name}"
        )?;
        self.shared.intrinsics.insert((name, ty, attributes), function);
        Ok(function)
    }

    /// Calls an intrinsic, if the release has it for these arguments.
    pub(super) fn try_intrinsic(
        &mut self,
        name: &str,
        returns: TypeId,
        arguments: &[Value],
    ) -> Result<Option<Value>> {
        let ty = self.code.function_type(returns, arguments);
        let Some(name) = base_name(name).filter(|base| *base == name) else { return Ok(None) };
        let Some(function) = self.declaration(name, ty, None)? else { return Ok(None) };
        self.code.add(Op::Call(Call::new(ty)), &[&[function.into()], arguments].concat()).map(Some)
    }

    pub(super) fn call_intrinsic(
        &mut self,
        name: &str,
        returns: TypeId,
        arguments: &[Value],
    ) -> Result<Value> {
        self.try_intrinsic(name, returns, arguments)?.ok_or_else(|| {
            let mut types = arguments.iter().map(|&it| self.type_of(it)).chain([returns]);
            let is_elsewhere = types.any(|ty| self.code.module.types.address_space(ty) > Some(0));
            match is_elsewhere && self.verdicts.release.has_intrinsic(name) {
                true => refusal!("has no llvm.{name} outside address space 0"),
                false => no_equivalent(),
            }
        })
    }

    /// Calls an intrinsic with the first of `arguments`, as many as the release's form takes.
    fn call_shorter(&mut self, name: &str, returns: TypeId, arguments: &[Value]) -> Result<Value> {
        let count = self.verdicts.release.integer_parameters(name).len();
        self.call_intrinsic(name, returns, &arguments[..count.min(arguments.len())])
    }

    fn on_hints(&mut self, intrinsic: Intrinsic<'_>) -> Result<Value> {
        let Intrinsic { name, ty, arguments, .. } = intrinsic;
        let label = Sort::Intrinsic.label(name);
        if hints::reason(&label).is_none() {
            return self.on_gpus(intrinsic);
        }
        self.code.module.dropped.note(&label);
        Ok(match arguments.first() {
            Some(&first) if is_listed(IDENTITIES, name) => first,
            _ => self.code.module.undef(if ty == TypeId::VOID { TypeId::I1 } else { ty }),
        })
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
            (
                "memcpy" | "memmove" | "memset" | "memcpy.inline" | "memset.inline",
                &[to, source, length, ref alignment @ .., is_volatile],
            ) => {
                // Such a copy must not become a call, since it may be the body of `memcpy`.
                if name.ends_with(".inline") {
                    let label = self.verdicts.may_drop(Sort::Intrinsic, name, "")?;
                    self.code.module.dropped.note(&label);
                }
                let name = name.trim_end_matches(".inline");
                if let Some(done) =
                    self.try_intrinsic(name, ty, &[to, source, length, is_volatile])?
                {
                    return Ok(done);
                }
                // Up to 6, the alignment was an argument.
                let pointers = 0..if name == "memset" { 1 } else { 2 };
                let bytes =
                    pointers.map(|at| self.argument_alignment(call, at)).fold(1 << 29, u64::min);
                let stated = self.integer(TypeId::I32, bytes as i64);
                let alignment = *alignment.first().unwrap_or(&stated);
                self.call_intrinsic(name, ty, &[to, source, length, alignment, is_volatile])
            }
            // From 22 on there is no size, and -1 stands for the whole object.
            ("lifetime.start" | "lifetime.end", &[ref size @ .., pointer]) => {
                let (whole, pointer) = (self.integer(TypeId::I64, -1), self.bytes(pointer)?);
                self.call_intrinsic(name, ty, &[*size.first().unwrap_or(&whole), pointer])
            }
            ("prefetch", &[pointer, is_write, locality, ref cache @ ..]) => {
                let data = self.integer(TypeId::I32, 1);
                let cache = *cache.first().unwrap_or(&data);
                self.call_intrinsic(name, ty, &[pointer, is_write, locality, cache])
            }
            ("objectsize", &[pointer, ref options @ ..]) => {
                let pointer = self.bytes(pointer)?;
                self.call_shorter(name, ty, &[&[pointer], options].concat())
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
            ("clear_cache", &[_, _]) => self.call_library("__clear_cache", ty, arguments),
            _ => self.on_integers(intrinsic),
        }
    }

    pub(super) fn on_the_rest(&mut self, intrinsic: Intrinsic<'_>) -> Result<Value> {
        let Intrinsic { name, ty, arguments, .. } = intrinsic;
        match (name, arguments) {
            ("expect" | "expect.with.probability", &[value, likely, ..]) => {
                self.code.module.dropped.note_if(name != "expect", "probability of llvm.expect");
                self.each_lane(ty, &[value, likely], |this, ty, lane| {
                    this.call_intrinsic("expect", ty, lane)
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
                self.call_intrinsic("trap", ty, &[])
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
                self.call_intrinsic(name, ty, arguments)
            }
            ("get.rounding", []) => self.call_intrinsic("flt.rounds", ty, &[]),
            ("convert.from.fp16", &[_]) => {
                let float = self.call_intrinsic(name, TypeId::FLOAT, arguments)?;
                self.code.cast(CastOpcode::FpExt, float, ty)
            }
            _ => Err(no_equivalent()),
        }
    }
}
