//! The first release that gives a meaning to each name.
//!
//! Names are separated by commas. A `*` stands for any text, and `name=value` is only about that value.

use super::Release;
use Sort::*;

/// Where in a module a name is.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sort {
    Attribute,
    StringAttribute,
    Flag,
    Metadata,
    ModuleFlag,
    Layout,
    Intrinsic,
    Bundle,
    Other,
}

impl Sort {
    /// What refusals and [`Dropped`](crate::Dropped) call the thing.
    pub(crate) fn label(self, name: &str) -> String {
        match self {
            Attribute => format!("attribute {name}"),
            StringAttribute => format!("attribute \"{name}\""),
            Flag => format!("flag {name}"),
            Metadata => format!("metadata !{name}"),
            ModuleFlag => format!("module flag \"{name}\""),
            Layout => format!("data layout {name}"),
            Intrinsic => format!("llvm.{name}"),
            Bundle => format!("operand bundle \"{name}\""),
            Other => name.to_owned(),
        }
    }
}

/// The first row that fits counts. A release would pass over an unknown name in silence, or refuse it.
#[rustfmt::skip]
const NAMES: &[(Sort, u8, &str)] = &[
    (StringAttribute, 22, "frame-pointer=non-leaf-no-reserve"),
    (StringAttribute, 19, "frame-pointer=reserved, branch-protection-pauth-lr, guarded-control-stack"),
    (StringAttribute, 18, "ptrauth-*, aarch64_*"),
    (StringAttribute, 15, "zero-call-used-regs, kcfi-*"),
    (StringAttribute, 11, "probe-stack=inline-asm, denormal-fp-math=*,*, denormal-fp-math-f32, cmse_nonsecure_*"),
    (StringAttribute, 10, "no-builtins, no-builtin-*, patchable-function-entry, patchable-function-prefix"),
    (StringAttribute, 8, "frame-pointer, sign-return-address*, branch-target-enforcement, wasm-*"),
    (StringAttribute, 7, "null-pointer-is-valid, no-stack-arg-probe"),
    (StringAttribute, 6, "instrument-function-*"),

    (Metadata, 3, "nontemporal, srcloc, llvm.ident"),
    (Metadata, 22, "alloc_token, callee_type, callsite, captures, implicit.ref, llvm.errno.tbaa, memprof, nofree"),
    (Metadata, 20, "noalias.addrspace"),
    (Metadata, 19, "mmra"),
    (Metadata, 18, "coro.outside.frame"),
    (Metadata, 17, "annotation"),
    (Metadata, 16, "DIAssignID, kcfi_type, pcsections"),
    (Metadata, 15, "exclude, func_sanitize"),
    (Metadata, 12, "llvm.pseudo_probe_desc, noundef"),
    (Metadata, 10, "vcall_visibility"),
    (Metadata, 9, "callback, llvm.dependent-libraries, llvm.preserve.access.index"),
    (Metadata, 8, "llvm.access.group, llvm.commandline"),
    (Metadata, 6, "callees, irr_loop"),
    (Metadata, 5, "PGOFuncName, PGOName, absolute_symbol, access_group, alias.scope, align, associated, dbg, \
        dereferenceable*, fpmath, heapallocsite, invariant.*, llvm.*, make.implicit, noalias, nonnull, \
        nosanitize, prof, range, section_prefix, tbaa*, thinlto_src_*, type, unpredictable"),

    (ModuleFlag, 19, "ptrauth-*, branch-protection-pauth-lr, guarded-control-stack"),
    (ModuleFlag, 16, "kcfi*, indirect_branch_cs_prefix, debug-info-assignment-tracking"),
    (ModuleFlag, 15, "function_return_thunk_extern"),
    (ModuleFlag, 13, "override-stack-alignment, stack-protector-guard*, ehcontguard"),
    (ModuleFlag, 12, "branch-target-enforcement, sign-return-address*"),
    (ModuleFlag, 10, "target-abi"),
    (ModuleFlag, 8, "Code Model"),
    (ModuleFlag, 7, "CG Profile, cf-protection-*, cfguard"),

    (Layout, 14, "m:l"),
    (Layout, 12, "G*"),
    (Layout, 10, "m:a"),
    (Layout, 9, "F*"),
    (Layout, 7, "P*"),
    (Layout, 5, "A*, m:*, ni:*"),

    (Bundle, 22, "deactivation-symbol"),
    (Bundle, 17, "convergencectrl"),
    (Bundle, 16, "kcfi"),
    (Bundle, 15, "ptrauth"),
    (Bundle, 14, "clang.arc.attachedcall"),
    (Bundle, 11, "gc-live, preallocated"),
    (Bundle, 10, "cfguardtarget"),
];

pub(crate) fn is_listed(patterns: &str, name: &str) -> bool {
    patterns.split(", ").any(|pattern| matches(pattern, name))
}

fn matches(pattern: &str, name: &str) -> bool {
    let Some((start, pattern)) = pattern.split_once('*') else { return pattern == name };
    let Some(rest) = name.strip_prefix(start) else { return false };
    (0..=rest.len()).any(|at| rest.get(at..).is_some_and(|end| matches(pattern, end)))
}

impl Release {
    /// Whether it does with this name what LLVM 22 does. A name that LLVM gives no meaning needs
    /// only a place to stand.
    pub(crate) fn knows(self, sort: Sort, name: &str, value: &str) -> bool {
        let with_value = format!("{name}={value}");
        let fits = |names| is_listed(names, name) || is_listed(names, &with_value);
        let row = NAMES.iter().find(|(own, _, names)| *own == sort && fits(names));
        self.reaches(row.map_or(if matches!(sort, Metadata | Layout) { 3 } else { 5 }, |row| row.1))
    }
}
