//! The intrinsics of each release, and how it declares them.
//!
//! A table has a row for each form of an intrinsic: the first release with that form, the types of its
//! results, a colon, and those of its parameters. The names follow on indented lines, where a leading dot
//! stands for a part of the name before. Later releases upgrade a form as they read it.
//!
//! | Type | Stands for |
//! |---|---|
//! | `i32`, `v4f32`, `p1` | just that, as an intrinsic's name would spell it |
//! | `I`, `F`, `V`, `P`, `A` | any integer, float, vector, pointer or type. These are in the name, and count from 0 |
//! | `=0` | the same as overloaded type 0 |
//! | `?` | a type that follows from the others |
//! | `...` | further arguments |
//! | `p0*i32`, `P*=0`, `P*e0` | with typed pointers, a pointer to that type, or to the element of overloaded type 0. Any other points to `i8` |

use std::sync::LazyLock;

use foldhash::HashMap;

use super::{Feature, Release, is_listed};
use crate::{FloatKind, Type, TypeId, Types};

/// Those that 3.0 has in their oldest form in the generated table, each after a prefix.
#[rustfmt::skip]
const SINCE_3_0: &[(&str, &str)] = &[
    ("", "adjust.trampoline, bswap, cos, ctpop, eh.dwarf.cfa, eh.return.*, eh.sjlj.longjmp, eh.sjlj.lsda, \
        eh.sjlj.setjmp, eh.typeid.for, eh.unwind.init, exp, exp2, expect, flt.rounds, fma, frameaddress, \
        gcread, gcroot, gcwrite, init.trampoline, log, log10, log2, memcpy, memmove, memset, pcmarker, pow, \
        powi, prefetch, readcyclecounter, returnaddress, sin, sqrt, stackprotector, stackrestore, stacksave, \
        trap, va_copy, va_end, va_start, *.with.overflow"),
    ("x86.", "sse.cmp.ps, sse.cmp.ss, sse.cvtss2si, sse.cvtss2si64, sse.cvttss2si, sse.cvttss2si64, sse.ldmxcsr, \
        sse.max.*, sse.min.*, sse.movmsk.ps, sse.rcp.*, sse.rsqrt.*, sse.sfence, sse.stmxcsr, sse2.clflush, \
        sse2.cmp.*, sse2.cvtpd2dq, sse2.cvtpd2ps, sse2.cvtps2dq, sse2.cvtsd2si, sse2.cvtsd2si64, \
        sse2.cvtsd2ss, sse2.cvttpd2dq, sse2.cvttps2dq, sse2.cvttsd2si, sse2.cvttsd2si64, sse2.lfence, \
        sse2.maskmov.dqu, sse2.max.*, sse2.mfence, sse2.min.*, sse2.movmsk.pd, sse2.pack*.128, sse2.pavg.*, \
        sse2.pmadd.wd, sse2.pmovmskb.128, sse2.pmulh.w, sse2.pmulhu.w, sse2.psad.bw, sse2.psll*, sse2.psra*, \
        sse2.psrl*, sse3.addsub.*, sse3.hadd.*, sse3.hsub.*, sse3.ldu.dq, sse3.monitor, sse3.mwait, \
        ssse3.phadd.d.128, ssse3.phadd.w.128, ssse3.phsub.*.128, ssse3.pmul.hr.sw.128, ssse3.pshuf.b.128, \
        ssse3.psign.*.128, sse41.blendvpd, sse41.blendvps, sse41.packusdw, sse41.pblendvb, sse41.phminposuw, \
        sse41.round.*, sse42.crc32.*, sse42.pcmpestr*128, sse42.pcmpistr*128, aesni.aesdec, \
        aesni.aesdeclast, aesni.aesenc, aesni.aesenclast, aesni.aesimc, aesni.aeskeygenassist, avx.addsub.*, \
        avx.blendv.*, avx.cmp.*, avx.cvt.pd2.ps.256, avx.cvt.pd2dq.256, avx.cvt.ps2dq.256, avx.cvtt.*, \
        avx.hadd.*, avx.hsub.*, avx.ldu.dq.256, avx.max.*, avx.min.*, avx.movmsk.*, avx.ptest*, \
        avx.rcp.ps.256, avx.round.*, avx.rsqrt.ps.256, avx.vpermilvar.*, avx.vtest*, avx.vzeroall, \
        avx.vzeroupper, sse.comi*, sse.ucomi*, sse2.comi*, sse2.ucomi*"),
    ("arm.", "get.fpscr, set.fpscr, qadd, qsub, ssat, usat, neon.vabds, neon.vabdu, neon.vabs, neon.vcls, \
        neon.vcvtfp2fxs, neon.vcvtfp2fxu, neon.vcvtfxs2fp, neon.vcvtfxu2fp, neon.vhadds, neon.vhaddu, \
        neon.vhsubs, neon.vhsubu, neon.vmaxs, neon.vmaxu, neon.vmins, neon.vminu, neon.vmullp, neon.vmulls, \
        neon.vmullu, neon.vmulp, neon.vpadals, neon.vpadalu, neon.vpadd, neon.vpaddls, neon.vpaddlu, \
        neon.vpmaxs, neon.vpmaxu, neon.vpmins, neon.vpminu, neon.vqabs, neon.vqadds, neon.vqaddu, \
        neon.vqdmulh, neon.vqdmull, neon.vqmovn*, neon.vqneg, neon.vqrdmulh, neon.vqrshift*, neon.vqshift*, \
        neon.vqsubs, neon.vqsubu, neon.vraddhn, neon.vrecpe, neon.vrecps, neon.vrhadds, neon.vrhaddu, \
        neon.vrshift*, neon.vrsqrte, neon.vrsqrts, neon.vrsubhn, neon.vshiftins, neon.vshifts, neon.vshiftu, \
        neon.vtbl*, neon.vtbx*"),
];

/// Those that a release declares before its code generators can do them all, or with another meaning.
const USABLE_LATER: &[(u8, &str)] = &[
    (9, "masked.compressstore, masked.expandload"),
    (11, "ptrmask"),
    (12, "get.active.lane.mask"),
    (19, "maximum, minimum, vector.reduce.fmaximum, vector.reduce.fminimum"),
    (22, "experimental.vector.extract.last.active, *.partial.reduce.add, maximumnum, minimumnum"),
];

/// The same, for vectors alone.
const VECTORS_LATER: &[(u8, &str)] = &[
    (5, "bswap, ctlz, ctpop, cttz"),
    (9, "*.with.overflow"),
    (19, "llrint, lrint"),
    (20, "llround, lround"),
    (u8::MAX, "expect*"),
];

#[derive(Clone, Copy)]
struct Form {
    since: u8,
    results: &'static str,
    parameters: &'static str,
}

/// The forms of each intrinsic, oldest first, by its name without `llvm.`.
static FORMS: LazyLock<HashMap<String, Vec<Form>>> = LazyLock::new(|| {
    let lines =
        include_str!("intrinsics-3.0.txt").lines().chain(include_str!("intrinsics.txt").lines());
    let (mut forms, mut form) = (HashMap::<_, Vec<_>>::default(), None);
    for line in lines {
        if !line.starts_with(' ') {
            form = Form::parse(line);
            continue;
        }
        let mut name = String::new();
        for short in line.split_whitespace() {
            let own = short.trim_start_matches('.');
            name.truncate(
                name.split('.')
                    .take(short.len() - own.len())
                    .map(|it| it.len() + 1)
                    .sum::<usize>()
                    .saturating_sub(1),
            );
            name.extend([if name.is_empty() { "" } else { "." }, own]);
            forms.entry(name.clone()).or_default().extend(form);
        }
    }
    forms
});

/// What follows `llvm.`, without the types that it is overloaded on, if some release has the intrinsic.
pub(crate) fn base_name(full_name: &str) -> Option<&'static str> {
    let dots = full_name.rmatch_indices('.').map(|(at, _)| at);
    [full_name.len()].into_iter().chain(dots).find_map(|end| {
        let (name, forms) = FORMS.get_key_value(&full_name[..end])?;
        (end == full_name.len() || forms.iter().any(Form::is_overloaded)).then_some(name.as_str())
    })
}

/// How a release declares an intrinsic for one call.
pub(crate) struct Declaration {
    pub(crate) name: String,
    /// What the typed pointers point to. The result is at 0, and the parameters follow.
    pub(crate) pointees: Vec<(usize, TypeId)>,
}

impl Release {
    /// Its forms of an intrinsic, newest first.
    fn forms(self, name: &str) -> impl Iterator<Item = &'static Form> {
        let is_late = USABLE_LATER
            .iter()
            .any(|&(since, names)| !self.reaches(since) && is_listed(names, name));
        let all = FORMS.get(name).filter(|_| !is_late).map_or(&[][..], Vec::as_slice);
        let is_in_3_0 = |(prefix, names): &(&str, &str)| {
            name.strip_prefix(prefix).is_some_and(|it| is_listed(names, it))
        };
        let count = all.partition_point(|form| self.reaches(form.since));
        let is_inherited = count == 0
            && all.first().is_some_and(|it| it.since == 5)
            && SINCE_3_0.iter().any(is_in_3_0);
        let count = if is_inherited { 1 } else { count };
        all[..count].iter().rev()
    }

    pub(crate) fn has_intrinsic(self, name: &str) -> bool {
        self.forms(name).next().is_some()
    }

    /// The widths of the parameters in its own form of an intrinsic, where they are fixed integers.
    pub(crate) fn integer_parameters(self, name: &str) -> Vec<Option<u32>> {
        let parameters =
            self.forms(name).next().map_or("", |form| form.parameters).split_whitespace();
        parameters.map(|it| it.strip_prefix('i')?.parse().ok()).collect()
    }

    /// The declaration of `name` with the function type `ty`, if it has such a form. `stated` has the
    /// pointees that the call gives as attributes.
    pub(crate) fn declare(
        self,
        types: &mut Types,
        name: &str,
        ty: TypeId,
        stated: &[(usize, TypeId)],
    ) -> Option<Declaration> {
        let is_late = |&(since, names): &(u8, &str)| !self.reaches(since) && is_listed(names, name);
        if types[ty].parts().any(|it| types.lanes(it).is_some())
            && VECTORS_LATER.iter().any(is_late)
        {
            return None;
        }
        let places = self.forms(name).find_map(|form| form.places(types, ty))?;
        let is_typed = self.lacks(Feature::OpaquePointers) || types.has_typed_pointers;
        let mut declaration = Declaration { name: format!("llvm.{name}"), pointees: Vec::new() };
        let overloads: Vec<_> =
            places.iter().filter(|it| it.is_overloaded()).map(|it| it.ty).collect();
        for place @ Place { position, ty, pattern } in &places {
            let given = stated.iter().find(|it| it.0 == *position).map(|it| it.1);
            let needed = || parse_pointee(types, pattern.split_once('*')?.1, &overloads);
            let pointee = given.or_else(needed).filter(|_| is_typed);
            declaration.pointees.extend(pointee.map(|pointee| (*position, pointee)));
            if place.is_overloaded() {
                let pointee = is_typed.then_some(pointee.unwrap_or(TypeId::I8));
                declaration.name += &format!(".{}", types.mangled(*ty, pointee));
            }
        }
        Some(declaration)
    }
}

/// A result or parameter of a call, with its pattern in a form.
struct Place {
    position: usize,
    ty: TypeId,
    pattern: &'static str,
}

impl Place {
    fn is_overloaded(&self) -> bool {
        is_overloaded(self.pattern)
    }
}

fn is_overloaded(pattern: &str) -> bool {
    matches!(pattern.split('*').next(), Some("I" | "F" | "V" | "P" | "A"))
}

impl Form {
    fn parse(line: &'static str) -> Option<Self> {
        let (since, types) = line.split_once(' ')?;
        let (results, parameters) = types.split_once(':')?;
        Some(Self { since: since.parse().ok()?, results, parameters })
    }

    fn is_overloaded(&self) -> bool {
        [self.results, self.parameters].iter().flat_map(|it| it.split(' ')).any(is_overloaded)
    }

    /// Pairs the parts of the function type `ty` with their patterns, if all fit.
    fn places(&self, types: &Types, ty: TypeId) -> Option<Vec<Place>> {
        let signature = types.signature(ty)?;
        let results: Vec<_> = self.results.split_whitespace().collect();
        let returned: Vec<_> = match &types[signature.returns] {
            Type::Void => Vec::new(),
            Type::Struct { fields, .. } if results.len() > 1 => fields.to_vec(),
            _ => vec![signature.returns],
        };
        let mut parameters: Vec<_> = self.parameters.split_whitespace().collect();
        let is_variadic = parameters.pop_if(|last| *last == "...").is_some();
        let shape = (returned.len(), signature.parameters.len(), signature.variadic);
        if shape != (results.len(), parameters.len(), is_variadic) {
            return None;
        }
        let results = returned.into_iter().zip(results).map(|it| (0, it));
        let parameters = (1..).zip(signature.parameters.iter().copied().zip(parameters));
        let places: Vec<_> = results
            .chain(parameters)
            .map(|(position, (ty, pattern))| Place { position, ty, pattern })
            .collect();
        let overloads: Vec<_> =
            places.iter().filter(|it| it.is_overloaded()).map(|it| it.ty).collect();
        places.iter().all(|it| fits(types, it.pattern, it.ty, &overloads)).then_some(places)
    }
}

fn overload(number: &str, overloads: &[TypeId]) -> Option<TypeId> {
    overloads.get(number.parse::<usize>().ok()?).copied()
}

fn fits(types: &Types, pattern: &str, ty: TypeId, overloads: &[TypeId]) -> bool {
    match pattern.split('*').next().unwrap_or(pattern) {
        "A" | "?" => true,
        "I" => types.holds_integers(ty),
        "F" => types.float_kind(ty).is_some(),
        "V" => types.lanes(ty).is_some(),
        "P" => types.address_space(types.scalar(ty)).is_some(),
        same if let Some(number) = same.strip_prefix('=') => {
            overload(number, overloads) == Some(ty)
        }
        "aarch64svcount" => matches!(types[ty], Type::Target { .. }),
        fixed => types.mangled(ty, None) == fixed,
    }
}

fn parse_pointee(types: &mut Types, pattern: &str, overloads: &[TypeId]) -> Option<TypeId> {
    Some(match pattern.split_at_checked(1)? {
        ("=", number) => overload(number, overloads)?,
        ("e", number) => types.scalar(overload(number, overloads)?),
        ("i", width) => types.integer(width.parse().ok()?),
        ("f", "32") => types.add(Type::Float(FloatKind::Float)),
        ("f", "64") => types.add(Type::Float(FloatKind::Double)),
        ("p", "0") => types.pointer(),
        ("s", "l_s") => types.structure(&[]),
        ("x", "86mmx") => types.add(Type::X86Mmx),
        ("v", rest) => {
            let (length, element) = rest.split_at(rest.find(char::is_alphabetic)?);
            let element = parse_pointee(types, element, overloads)?;
            types.vector(length.parse().ok()?, element)
        }
        _ => return None,
    })
}
