//! Intrinsics on floats. As in LLVM's code generators, some become calls of the C library.

use super::Lowering;
use super::intrinsics::Intrinsic;
use crate::BinaryOpcode::{Add, And, Mul, Or, Sub};
use crate::Predicate::{
    Eq, FloatOeq, FloatOge, FloatOgt, FloatOlt, FloatUno, Sge, Slt, Uge, Ugt, Ult,
};
use crate::downgrade::{X86, is_for, lacks};
use crate::error::Result;
use crate::{CastOpcode, FloatKind, Op, TypeId, Value};

/// Where the parts of a float are, counted in bits from the lowest.
#[derive(Clone, Copy)]
struct Format {
    /// The first bit above the fraction. Of x87's floats, that is their explicit leading bit.
    fraction: u32,
    exponent: u32,
    sign: u32,
}

impl Lowering<'_, '_, '_> {
    pub(super) fn on_floats(&mut self, intrinsic: Intrinsic<'_>) -> Result<Value> {
        let Intrinsic { name, ty, arguments, .. } = intrinsic;
        match (name, arguments) {
            ("powi", &[base, power]) => {
                let power = self.resize(power, TypeId::I32, true)?;
                self.call_intrinsic(name, ty, &[base, power])
            }
            ("sqrt", &[value]) => self.root(value),
            ("fmuladd", &[lhs, rhs, addend]) => {
                let product = self.binary(Mul, lhs, rhs)?;
                self.binary(Add, product, addend)
            }
            ("canonicalize", &[value]) => {
                let one = self.power_of_two(ty, 0)?;
                self.binary(Mul, value, one)
            }
            ("fabs", &[_]) | ("copysign", &[_, _]) if self.format(ty).is_err() => {
                self.library(name, ty, arguments)
            }
            ("fabs", &[value]) => {
                let magnitude = self.magnitude(value)?;
                self.with_bits(magnitude, ty)
            }
            ("copysign", &[value, model]) => {
                let (magnitude, model) = (self.magnitude(value)?, self.bits_of(model)?);
                let sign = self.format(ty)?.sign;
                let sign = self.code.module.bit_range(self.type_of(model), sign..sign + 1);
                let sign = self.binary(And, model, sign)?;
                let bits = self.binary(Or, magnitude, sign)?;
                self.with_bits(bits, ty)
            }
            (
                "maxnum" | "minnum" | "maximumnum" | "minimumnum" | "maximum" | "minimum",
                &[lhs, rhs],
            ) => self.extreme(name, lhs, rhs),
            (
                "floor" | "ceil" | "trunc" | "rint" | "nearbyint" | "round" | "roundeven" | "tan"
                | "asin" | "acos" | "atan" | "sinh" | "cosh" | "tanh" | "exp10",
                [_],
            )
            | ("atan2", [_, _]) => self.library(name, ty, arguments),
            ("ldexp", &[_, power]) if self.width(power)? == 32 => self.library(name, ty, arguments),
            ("lround" | "llround" | "lrint" | "llrint", &[value]) => {
                // `long long` has 64 bits everywhere, and a result that `long` cannot hold is unspecified.
                let wide = self.code.module.types.shaped_like(ty, TypeId::I64);
                let rounded =
                    self.library(&format!("ll{}", name.trim_start_matches('l')), wide, &[value])?;
                self.resize(rounded, ty, true)
            }
            ("frexp" | "modf", [_]) => {
                self.each_lane_of_pair(ty, arguments, |this, [first, second], lane| {
                    let stored = if name == "frexp" { TypeId::I32 } else { second };
                    let slot = this.slot(stored)?;
                    let first = this.library(name, first, &[lane[0], slot])?;
                    let stored = this.code.load(stored, slot)?;
                    Ok([first, this.resize(stored, second, true)?])
                })
            }
            ("sincos", &[value]) => {
                let float = self.type_of(value);
                let both = [
                    self.call_intrinsic("sin", float, &[value])?,
                    self.call_intrinsic("cos", float, &[value])?,
                ];
                self.code.struct_of(ty, &both)
            }
            ("fptosi.sat" | "fptoui.sat", &[value]) => {
                self.clamped(name == "fptosi.sat", value, ty)
            }
            ("is.fpclass", &[value, classes]) => {
                self.is_in_classes(value, self.code.immediate(classes)?, ty)
            }
            _ => self.on_vectors(intrinsic),
        }
    }

    fn format(&self, ty: TypeId) -> Result<Format> {
        let kind =
            self.code.module.types.float_kind(ty).ok_or_else(|| self.code.module.unsuitable(ty))?;
        lacks!(kind == FloatKind::PpcFp128, "way to do this for ppc_fp128")?;
        let fraction = match kind {
            FloatKind::Half => 10,
            FloatKind::BFloat => 7,
            FloatKind::Float => 23,
            FloatKind::Double => 52,
            FloatKind::X86Fp80 => 63,
            FloatKind::Fp128 | FloatKind::PpcFp128 => 112,
        };
        Ok(Format {
            fraction,
            exponent: fraction + u32::from(kind == FloatKind::X86Fp80),
            sign: kind.bits() - 1,
        })
    }

    /// The bits of 2 to this power, which is infinity if the type cannot hold it.
    fn power_bits(&self, ty: TypeId, power: u32) -> Result<u128> {
        let Format { fraction, exponent, sign } = self.format(ty)?;
        let greatest = (1u128 << (sign - exponent)) - 1;
        let leading = u128::from(exponent - fraction) << fraction;
        Ok((greatest / 2 + u128::from(power)).min(greatest) << exponent | leading)
    }

    fn constant(&mut self, ty: TypeId, bits: u128) -> Value {
        self.code.module.number(ty, [bits as u64, (bits >> 64) as u64])
    }

    fn power_of_two(&mut self, ty: TypeId, power: u32) -> Result<Value> {
        Ok(self.constant(ty, self.power_bits(ty, power)?))
    }

    fn quiet_nan_bits(&self, ty: TypeId) -> Result<u128> {
        Ok(self.power_bits(ty, u32::MAX)? | 1 << (self.format(ty)?.fraction - 1))
    }

    /// The bits of a float without its sign.
    fn magnitude(&mut self, value: Value) -> Result<Value> {
        let (sign, bits) = (self.format(self.type_of(value))?.sign, self.bits_of(value)?);
        let mask = self.code.module.bit_range(self.type_of(bits), 0..sign);
        self.binary(And, bits, mask)
    }

    fn library(&mut self, name: &str, ty: TypeId, arguments: &[Value]) -> Result<Value> {
        let argument = self.type_of(arguments[0]);
        if self.code.module.types.scalar_bits(argument) == Some(16) {
            return self.library_in_floats(name, ty, arguments);
        }
        let module = &self.code.module;
        let has_other_long_double = (is_for(module, X86) || is_for(module, &["powerpc"]))
            && !module.triple_has(&["android"]);
        let suffix = match module.types.float_kind(self.type_of(arguments[0])) {
            Some(FloatKind::Float) => "f",
            Some(FloatKind::Double) => "",
            Some(FloatKind::Fp128) if has_other_long_double => "f128",
            _ => "l",
        };
        self.each_lane(ty, arguments, |this, ty, lane| {
            this.call_library(&format!("{name}{suffix}"), ty, lane)
        })
    }

    /// As [`library`](Self::library), with each `half` or `bfloat` widened, as code generators do.
    fn library_in_floats(&mut self, name: &str, ty: TypeId, arguments: &[Value]) -> Result<Value> {
        let short = self.type_of(arguments[0]);
        let float = self.code.module.types.shaped_like(short, TypeId::FLOAT);
        lacks!(name == "modf", "way to do this for a float of 16 bits")?;
        let mut widen = |&it: &Value| {
            if self.type_of(it) == short {
                self.code.cast(CastOpcode::FpExt, it, float)
            } else {
                Ok(it)
            }
        };
        let arguments: Vec<_> = arguments.iter().map(&mut widen).collect::<Result<_>>()?;
        let result = self.library(name, if ty == short { float } else { ty }, &arguments)?;
        self.code.cast(CastOpcode::FpTrunc, result, ty)
    }

    /// Before 5.0, the root of a negative number was undefined. Now it is NaN.
    fn root(&mut self, value: Value) -> Result<Value> {
        let ty = self.type_of(value);
        let Ok(nan) = self.quiet_nan_bits(ty) else { return self.library("sqrt", ty, &[value]) };
        let (root, zero, nan) = (
            self.call_intrinsic("sqrt", ty, &[value])?,
            self.code.module.null(ty),
            self.constant(ty, nan),
        );
        let is_negative = self.code.compare(FloatOlt, value, zero)?;
        self.code.select(is_negative, nan, root)
    }

    /// The greater or lesser of two floats, with -0 below +0. `name` is that of the intrinsic:
    /// `maximum` and `minimum` keep a NaN, and the others pass over it.
    pub(super) fn extreme(&mut self, name: &str, lhs: Value, rhs: Value) -> Result<Value> {
        let (is_max, keeps_nan) = (name.starts_with("max"), name.ends_with("mum"));
        let mut takes_lhs =
            self.code.compare(if is_max { FloatOgt } else { FloatOlt }, lhs, rhs)?;
        if self.format(self.type_of(lhs)).is_ok() {
            let (are_equal, bits) = (self.code.compare(FloatOeq, lhs, rhs)?, self.bits_of(lhs)?);
            let has_sign = self.compare_with(if is_max { Sge } else { Slt }, bits, 0)?;
            let wins_tie = self.binary(And, are_equal, has_sign)?;
            takes_lhs = self.binary(Or, takes_lhs, wins_tie)?;
        } else {
            lacks!(keeps_nan, "way to do this for ppc_fp128")?;
        }
        let suspect = if keeps_nan { lhs } else { rhs };
        let is_nan = self.code.compare(FloatUno, suspect, suspect)?;
        let takes_lhs = self.binary(Or, takes_lhs, is_nan)?;
        self.code.select(takes_lhs, lhs, rhs)
    }

    /// The nearest integer toward zero that `to` holds, and 0 for NaN.
    fn clamped(&mut self, is_signed: bool, value: Value, to: TypeId) -> Result<Value> {
        let from = self.type_of(value);
        let opcode = if is_signed { CastOpcode::FpToSi } else { CastOpcode::FpToUi };
        let mut result = self.code.add(Op::Cast { opcode, to }, &[value])?;
        let width = self.width(result)?;
        let digits = width - u32::from(is_signed);
        let (limit, zero) = (self.power_of_two(from, digits)?, self.code.module.null(from));
        let floor = if is_signed { self.binary(Sub, zero, limit)? } else { zero };
        let cases = [
            (crate::Predicate::FloatOle, floor, digits..width),
            (FloatOge, limit, 0..digits),
            (FloatUno, value, 0..0),
        ];
        for (predicate, bound, bits) in cases {
            let (applies, clamped) =
                (self.code.compare(predicate, value, bound)?, self.code.module.bit_range(to, bits));
            result = self.code.select(applies, clamped, result)?;
        }
        Ok(result)
    }

    /// The bits of `classes` are two for NaNs, and then eight from -infinity up to +infinity.
    fn is_in_classes(&mut self, value: Value, classes: u64, ty: TypeId) -> Result<Value> {
        let float = self.type_of(value);
        let Format { fraction, exponent, .. } = self.format(float)?;
        let (bits, magnitude) = (self.bits_of(value)?, self.magnitude(value)?);
        let (infinity, quiet) = (self.power_bits(float, u32::MAX)?, self.quiet_nan_bits(float)?);
        let least_normal = 1 << exponent | u128::from(exponent - fraction) << fraction;
        let tests: [(u32, u32, &[_]); 6] = [
            (0, 0, &[(Ugt, infinity), (Ult, quiet)]),
            (1, 1, &[(Uge, quiet)]),
            (2, 9, &[(Eq, infinity)]),
            (3, 8, &[(Uge, least_normal), (Ult, infinity)]),
            (4, 7, &[(Ugt, 0), (Ult, least_normal)]),
            (5, 6, &[(Eq, 0)]),
        ];
        let mut result = self.integer(ty, 0);
        for (negative, positive, bounds) in tests {
            let mut holds = match [negative, positive].map(|bit| classes >> bit & 1 == 1) {
                [false, false] => continue,
                [true, true] => self.integer(ty, -1),
                [is_negative, _] => {
                    self.compare_with(if is_negative { Slt } else { Sge }, bits, 0)?
                }
            };
            for &(predicate, bound) in bounds {
                let bound = self.constant(self.type_of(bits), bound);
                let is_within = self.code.compare(predicate, magnitude, bound)?;
                holds = self.binary(And, holds, is_within)?;
            }
            result = self.binary(Or, result, holds)?;
        }
        Ok(result)
    }
}
