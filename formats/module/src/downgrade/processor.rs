//! What a function asks of the processor. 3.0 has no place for that in a file, and its `llc` takes
//! it as flags.

use foldhash::HashSet;

use super::attributes::text;
use super::hints::EXTENSIONS;
use super::verdicts::Verdicts;
use super::{ARM, X86, is_for, is_from_3_0, lacks};
use crate::error::Result;
use crate::release::{Feature, is_listed};
use crate::{CallingConvention, Global, Module, Op, Type, TypeId};

const FEATURES: &str = "target-features";

/// What a function's own type and those of its calls pass in registers that not all processors have.
#[derive(Default)]
struct Passed {
    /// Counts intrinsics too, since many become calls of the C library.
    has_floats: bool,
    widest_vector: u64,
}

impl Passed {
    fn of(module: &Module, function: &Global) -> Self {
        let mut signatures = HashSet::default();
        let convention = function.function().map(|it| it.convention);
        signatures.insert((function.value_type, convention, false));
        let mut passed = Self::default();
        if let Some(body) = function.body() {
            for id in body.instructions() {
                if let (Op::Call(call), &[callee, ref arguments @ ..]) =
                    (body[id].op, body.operands(id))
                {
                    let is_intrinsic = module.intrinsic(callee).is_some();
                    signatures.insert((call.function_type, Some(call.convention), is_intrinsic));
                    // The type of a variadic function does not tell all that it is passed.
                    for &argument in arguments.iter().filter(|_| !is_intrinsic) {
                        let ty = module.type_in(argument, function.value_type, body);
                        passed.add_vector(module, ty.unwrap_or(TypeId::VOID));
                    }
                }
            }
        }
        let types = &module.types;
        for (signature, convention, is_intrinsic) in signatures {
            let is_variadic = types.signature(signature).is_some_and(|it| it.variadic);
            let is_default = convention == Some(CallingConvention::C) && !is_variadic;
            for ty in types[signature].parts() {
                // No convention returns more members than these in registers.
                for ty in types[ty].members().take(16).chain([ty]) {
                    let is_float = matches!(types[ty], Type::Float(_) | Type::Vector { .. });
                    passed.has_floats |= is_float && is_default;
                    if !is_intrinsic {
                        passed.add_vector(module, ty);
                    }
                }
            }
        }
        passed
    }

    fn add_vector(&mut self, module: &Module, ty: TypeId) {
        if let Some((length, _)) = module.types.lanes(ty) {
            let lane = module.types.scalar_bits(ty).unwrap_or_else(|| module.pointer_bits(0));
            self.widest_vector = self.widest_vector.max(u64::from(length) * u64::from(lane));
        }
    }
}

pub(super) fn check(module: &Module, verdicts: &mut Verdicts<'_>) -> Result {
    if is_from_3_0(module) || verdicts.release.has(Feature::TargetAttributes) {
        return Ok(());
    }
    let is_hard_float = is_for(module, ARM) && module.triple.ends_with(b"hf");
    let mut seen = HashSet::default();
    for id in module.definitions() {
        let (function, label) = (&module[id], module.label(id));
        let stated = |key| text(&module.attributes, function.attributes, key);
        let features = stated(FEATURES).unwrap_or_default();
        if seen.insert(features) {
            verdicts.record_in(&label, check_features(module, verdicts, features))?;
        }
        if stated("use-soft-float") == Some("true") && (!is_for(module, ARM) || is_hard_float) {
            let feature = "attribute \"use-soft-float\"";
            let outcome = verdicts.needs_flag(feature, "use-soft-float", "give llc -soft-float");
            verdicts.record_in(&label, outcome)?;
        }
        if is_hard_float && Passed::of(module, function).has_floats {
            let feature = "triple that passes floats in VFP registers";
            let outcome = verdicts.needs_flag(feature, "float-abi", "give llc -float-abi=hard");
            verdicts.record_in(&label, outcome)?;
        }
        if is_for(module, X86) {
            let bits = Passed::of(module, function).widest_vector;
            let outcome = check_x86_vectors(module, verdicts, features, stated("target-cpu"), bits);
            verdicts.record_in(&label, outcome)?;
        }
    }
    Ok(())
}

fn needs_features(verdicts: &Verdicts<'_>, features: &str) -> Result {
    let feature = format!("attribute \"{FEATURES}\"");
    verdicts.needs_flag(&feature, FEATURES, &format!("give llc -mattr={}", features.escape_debug()))
}

/// Refuses the features that do more than choose among instructions.
fn check_features(module: &Module, verdicts: &Verdicts<'_>, features: &str) -> Result {
    let own = EXTENSIONS.iter().find(|(processors, ..)| is_for(module, processors));
    let (extensions, essential) = own.map_or(("", ""), |it| (it.1, it.2));
    let is_hint = |feature: &str| match feature.split_at_checked(1) {
        Some(("+", name)) => is_listed(extensions, name),
        // To switch off what is off by default changes nothing.
        Some(("-", name)) => !is_listed(essential, name),
        _ => feature.is_empty(),
    };
    let others: Vec<_> = features.split(',').filter(|feature| !is_hint(feature)).collect();
    if others.is_empty() { Ok(()) } else { needs_features(verdicts, &others.join(",")) }
}

/// x86 passes a vector in one register only if the processor has one of that size.
fn check_x86_vectors(
    module: &Module,
    verdicts: &Verdicts<'_>,
    features: &str,
    processor: Option<&str>,
    bits: u64,
) -> Result {
    let has = |start| features.split(',').any(|feature| feature.starts_with(start));
    // clang lists all that the processor has, and rustc only what was asked for besides.
    let is_basic = |name| matches!(name, "x86-64" | "generic" | "i386" | "i486" | "i586" | "i686");
    let unlisted = processor.filter(|&name| !has("+x87") && !is_basic(name));
    lacks!(bits > 256 && has("+avx512"), "registers of AVX-512 to pass a vector in")?;
    if bits > 128 && has("+avx") {
        return needs_features(verdicts, "+avx");
    }
    let sse_is_optional = !module.triple.starts_with(b"x86_64");
    if bits > 64 && sse_is_optional && has("+sse") {
        return needs_features(verdicts, "+sse2");
    }
    match unlisted {
        Some(name) if bits > if sse_is_optional { 64 } else { 128 } => {
            let advice = format!("give llc an -mcpu with the registers of {}", name.escape_debug());
            verdicts.needs_flag("attribute \"target-cpu\"", "target-cpu", &advice)
        }
        _ => Ok(()),
    }
}
