//! The words for numbers and enumerations.

use std::fmt::Debug;

use crate::{Linkage, Ordering, RmwOpcode, ThreadLocal};

/// A prefix, and runs of words that each start at a number. A `-` stands for a number with no word.
#[derive(Debug, Clone, Copy)]
pub(super) struct Keywords(pub(super) &'static str, pub(super) &'static [(u64, &'static str)]);

impl Keywords {
    /// The word for a number, without the prefix.
    pub(super) fn get(self, number: u64) -> Option<&'static str> {
        let (first, words) = self.1.iter().rfind(|(first, _)| *first <= number)?;
        words.split(' ').nth((number - first).try_into().ok()?).filter(|word| *word != "-")
    }
}

#[rustfmt::skip]
const CONVENTIONS: Keywords = Keywords("", &[
    (8, "fastcc coldcc ghccc - - anyregcc preserve_mostcc preserve_allcc swiftcc cxx_fast_tlscc \
        tailcc cfguard_checkcc swifttailcc preserve_nonecc"),
    (64, "x86_stdcallcc x86_fastcallcc arm_apcscc arm_aapcscc arm_aapcs_vfpcc msp430_intrcc \
        x86_thiscallcc ptx_kernel ptx_device - - spir_func spir_kernel intel_ocl_bicc \
        x86_64_sysvcc win64cc x86_vectorcallcc hhvmcc hhvm_ccc x86_intrcc - - - amdgpu_vs \
        amdgpu_gs amdgpu_ps amdgpu_cs amdgpu_kernel x86_regcallcc amdgpu_hs - amdgpu_ls amdgpu_es \
        aarch64_vector_pcs aarch64_sve_vector_pcs - amdgpu_gfx - aarch64_sme_preservemost_from_x0 \
        aarch64_sme_preservemost_from_x2 amdgpu_cs_chain amdgpu_cs_chain_preserve m68k_rtdcc \
        graalcc - - riscv_vector_cc aarch64_sme_preservemost_from_x1"),
    (124, "amdgpu_gfx_whole_wave cheriot_compartmentcallcc cheriot_compartmentcalleecc \
        cheriot_librarycallcc"),
]);

pub(super) fn convention(number: u16) -> String {
    match number {
        // LLVM prints a space of their own after these two.
        84 => "avr_intrcc ".into(),
        85 => "avr_signalcc ".into(),
        112..=123 => format!("riscv_vls_cc({})", 32u32 << (number - 112)),
        _ => CONVENTIONS.get(number.into()).map_or_else(|| format!("cc{number}"), String::from),
    }
}

/// Most enumerants are their keyword in other capitals.
pub(super) fn lowercase(enumerant: impl Debug) -> String {
    format!("{enumerant:?}").to_lowercase()
}

pub(super) fn linkage(linkage: Linkage) -> &'static str {
    match linkage {
        Linkage::External => "",
        Linkage::AvailableExternally => " available_externally",
        Linkage::LinkOnceAny => " linkonce",
        Linkage::LinkOnceOdr => " linkonce_odr",
        Linkage::WeakAny => " weak",
        Linkage::WeakOdr => " weak_odr",
        Linkage::Appending => " appending",
        Linkage::Internal => " internal",
        Linkage::Private => " private",
        Linkage::ExternalWeak => " extern_weak",
        Linkage::Common => " common",
    }
}

pub(super) fn thread_local(model: ThreadLocal) -> String {
    match model {
        ThreadLocal::No => String::new(),
        ThreadLocal::GeneralDynamic => " thread_local".into(),
        _ => format!(" thread_local({})", lowercase(model)),
    }
}

pub(super) fn ordering(ordering: Ordering) -> String {
    match ordering {
        Ordering::AcqRel => "acq_rel".into(),
        Ordering::SeqCst => "seq_cst".into(),
        _ => lowercase(ordering),
    }
}

pub(super) fn rmw(opcode: RmwOpcode) -> String {
    use RmwOpcode::{UDecWrap, UIncWrap, USubCond, USubSat};
    let mut word = lowercase(opcode);
    if matches!(opcode, UIncWrap | UDecWrap | USubCond | USubSat) {
        word.insert(4, '_');
    }
    word
}
