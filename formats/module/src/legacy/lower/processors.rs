//! The intrinsics of x86 and ARM that 3.0 has too.

use super::Lowering;
use super::intrinsics::{Intrinsic, no_equivalent};
use crate::error::Result;
use crate::legacy::hints::is_listed;
use crate::{CastOpcode, Dialect, Predicate, TypeId, Value};

/// Those that have had one name and type ever since 3.0, after `x86.`.
const X86: &str = "sse.cmp.ps, sse.cmp.ss, sse.cvtss2si, sse.cvtss2si64, sse.cvttss2si, \
    sse.cvttss2si64, sse.ldmxcsr, sse.max.*, sse.min.*, sse.movmsk.ps, sse.rcp.*, sse.rsqrt.*, \
    sse.sfence, sse.stmxcsr, \
    sse2.clflush, sse2.cmp.*, sse2.cvtpd2dq, sse2.cvtpd2ps, sse2.cvtps2dq, sse2.cvtsd2si, \
    sse2.cvtsd2si64, sse2.cvtsd2ss, sse2.cvttpd2dq, sse2.cvttps2dq, sse2.cvttsd2si, sse2.cvttsd2si64, \
    sse2.lfence, sse2.maskmov.dqu, sse2.max.*, sse2.mfence, sse2.min.*, sse2.movmsk.pd, sse2.pack*.128, \
    sse2.pavg.*, sse2.pmadd.wd, sse2.pmovmskb.128, sse2.pmulh.w, sse2.pmulhu.w, sse2.psad.bw, \
    sse2.psll*, sse2.psra*, sse2.psrl*, \
    sse3.addsub.*, sse3.hadd.*, sse3.hsub.*, sse3.ldu.dq, sse3.monitor, sse3.mwait, \
    ssse3.phadd.d.128, ssse3.phadd.w.128, ssse3.phsub.*.128, ssse3.pmul.hr.sw.128, ssse3.pshuf.b.128, \
    ssse3.psign.*.128, \
    sse41.blendvpd, sse41.blendvps, sse41.packusdw, sse41.pblendvb, sse41.phminposuw, sse41.round.*, \
    sse42.crc32.*, sse42.pcmpestr*128, sse42.pcmpistr*128, \
    aesni.aesdec, aesni.aesdeclast, aesni.aesenc, aesni.aesenclast, aesni.aesimc, aesni.aeskeygenassist, \
    avx.addsub.*, avx.blendv.*, avx.cmp.*, avx.cvt.pd2.ps.256, avx.cvt.pd2dq.256, avx.cvt.ps2dq.256, \
    avx.cvtt.*, avx.hadd.*, avx.hsub.*, avx.ldu.dq.256, avx.max.*, avx.min.*, avx.movmsk.*, avx.ptest*, \
    avx.rcp.ps.256, avx.round.*, avx.rsqrt.ps.256, avx.vpermilvar.*, avx.vtest*, avx.vzeroall, \
    avx.vzeroupper";

/// Those whose last argument is an `i32` in 3.0, and an `i8` today.
const X86_WIDE_IMMEDIATE: &str =
    "avx.dp.ps.256, sse41.dppd, sse41.dpps, sse41.insertps, sse41.mpsadbw";

/// After `arm.`, and without the types that they are overloaded on.
const ARM: &str = "get.fpscr, set.fpscr, qadd, qsub, ssat, usat, \
    neon.vabds, neon.vabdu, neon.vabs, neon.vcls, neon.vcvtfp2fxs, neon.vcvtfp2fxu, neon.vcvtfxs2fp, \
    neon.vcvtfxu2fp, neon.vhadds, neon.vhaddu, neon.vhsubs, neon.vhsubu, neon.vld1, neon.vld2, \
    neon.vld3, neon.vld4, neon.vld*lane, neon.vmaxs, neon.vmaxu, neon.vmins, neon.vminu, neon.vmullp, \
    neon.vmulls, neon.vmullu, neon.vmulp, neon.vpadals, neon.vpadalu, neon.vpadd, neon.vpaddls, \
    neon.vpaddlu, neon.vpmaxs, neon.vpmaxu, neon.vpmins, neon.vpminu, neon.vqabs, neon.vqadds, \
    neon.vqaddu, neon.vqdmulh, neon.vqdmull, neon.vqmovn*, neon.vqneg, neon.vqrdmulh, neon.vqrshift*, \
    neon.vqshift*, neon.vqsubs, neon.vqsubu, neon.vraddhn, neon.vrecpe, neon.vrecps, neon.vrhadds, \
    neon.vrhaddu, neon.vrshift*, neon.vrsqrte, neon.vrsqrts, neon.vrsubhn, neon.vshiftins, neon.vshifts, \
    neon.vshiftu, neon.vst1, neon.vst2, neon.vst3, neon.vst4, neon.vst*lane, neon.vtbl*, neon.vtbx*";

impl Lowering<'_, '_, '_> {
    pub(super) fn on_processor(&mut self, intrinsic: Intrinsic<'_>) -> Result<Value> {
        let Intrinsic { name, full_name, ty, arguments, .. } = intrinsic;
        match (name.split_once('.'), arguments) {
            (Some(("x86", name)), _) => self.on_x86(name, ty, arguments),
            // `nop` and `yield`. The other hints wait for an event or send one.
            (Some(("arm" | "aarch64", "hint")), &[which]) if self.code.immediate(which)? <= 1 => {
                self.code.module.dropped.note("spin-loop hint");
                Ok(which)
            }
            (Some(("arm", name)), _) if is_listed(ARM, name) => {
                // In 3.0, loads and stores are not overloaded on their pointer.
                let parts = full_name.split('.').filter(|part| !part.starts_with("p0"));
                self.plain(&parts.collect::<Vec<_>>().join("."), ty, arguments)
            }
            _ => self.on_memory(intrinsic),
        }
    }

    fn on_x86(&mut self, name: &str, ty: TypeId, arguments: &[Value]) -> Result<Value> {
        let mut arguments = arguments.to_vec();
        match &mut *arguments {
            _ if is_listed(X86, name) => {}
            [.., immediate] if is_listed(X86_WIDE_IMMEDIATE, name) => {
                *immediate = self.resize(*immediate, TypeId::I32, false)?;
            }
            both @ [_, _] if is_listed("sse41.ptest*", name) => {
                let floats = self.code.module.types.vector(4, TypeId::FLOAT);
                for vector in both {
                    *vector = self.code.cast(CastOpcode::BitCast, *vector, floats)?;
                }
            }
            &mut [lhs, rhs]
                if is_listed("sse.comi*, sse.ucomi*, sse2.comi*, sse2.ucomi*", name) =>
            {
                if self.code.module.dialect >= Dialect::V5 {
                    // 3.0 has these comparisons, but takes a NaN for both equal and less.
                    let predicate = comi_predicate(name).ok_or_else(no_equivalent)?;
                    let (lhs, rhs) = (self.lane(lhs, 0)?, self.lane(rhs, 0)?);
                    let holds = self.code.compare(predicate, lhs, rhs)?;
                    return self.resize(holds, ty, false);
                }
            }
            _ => return Err(no_equivalent()),
        }
        self.plain(&format!("x86.{name}"), ty, &arguments)
    }
}

fn comi_predicate(name: &str) -> Option<Predicate> {
    Some(match name.split_once("comi")?.1.split('.').next()? {
        "eq" => Predicate::FloatOeq,
        "neq" => Predicate::FloatUne,
        "lt" => Predicate::FloatOlt,
        "le" => Predicate::FloatOle,
        "gt" => Predicate::FloatOgt,
        "ge" => Predicate::FloatOge,
        _ => return None,
    })
}
