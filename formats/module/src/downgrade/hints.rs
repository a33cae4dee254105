//! The list of what may be left out of a file, and of what old releases take as a flag of its tools.
//!
//! Anything that is in neither list is lowered or refused. Names are separated by commas. A `*`
//! stands for any text, and `name=value` is only about that value.

use std::sync::LazyLock;

use foldhash::HashMap;

use crate::release::Sort::{self, *};
use crate::release::is_listed;

const PROMISE: &str = "a promise, which only allows optimizations";
const LICENCE: &str = "it allows less exact results, and does not require them";
const TUNING: &str = "advice on speed or size";
const DEBUG: &str = "only debuggers and profilers read it";
const OFF: &str = "it is switched off";
const RECORD: &str = "a record of how the file was made";
const SANITIZER: &str = "it guides a pass that adds checks, and those that were added stay";
const LINK_TIME: &str = "only link-time optimization reads it";
const SHADOW_STACK: &str =
    "it changes no code, and only marks the object as fit for a shadow stack";
const GENERAL: &str = "the general form that is written is right in all the same places";

/// The proven hints, each with the reason why a program does the same without it.
#[rustfmt::skip]
const HINTS: &[(Sort, &str, &str)] = &[
    (Attribute, "align, allocalign, allocptr, allockind, allocsize, argmemonly, builtin, captures, \
        dead_on_return, dead_on_unwind, dereferenceable, dereferenceable_or_null, immarg, \
        inaccessiblememonly, inaccessiblemem_or_argmemonly, initializes, memory, mustprogress, \
        nocallback, nocreateundeforpoison, nodivergencesource, noext, nofpclass, nofree, nonnull, \
        norecurse, nosync, noundef, range, readnone, readonly, returned, speculatable, vscale_range, \
        willreturn, writable, writeonly", PROMISE),
    (Attribute, "cold, coro_elide_safe, coro_only_destroy_when_complete, hot, minsize, nonlazybind, \
        optforfuzzing, optnone", TUNING),
    (Attribute, "nomerge, optdebug", DEBUG),
    (Attribute, "disable_sanitizer_instrumentation, nocf_check, noprofile, nosanitize_bounds, \
        nosanitize_coverage, sanitize_address, sanitize_memory, sanitize_thread, skipprofile", SANITIZER),
    (Attribute, "nobuiltin", "the call is made through a pointer that optimizers cannot follow"),
    (Attribute, "convergent, noduplicate", "each call that can wait for other threads is refused"),

    (StringAttribute, "alloc-family, alloc-variant-zeroed, modular-format, no-trapping-math, \
        uniform-work-group-size, vector-function-abi-variant", PROMISE),
    (StringAttribute, "approx-func-fp-math, denormal-fp-math, denormal-fp-math-f32, \
        less-precise-fpmad, no-infs-fp-math, no-nans-fp-math, no-signed-zeros-fp-math, \
        reciprocal-estimates, unsafe-fp-math", LICENCE),
    (StringAttribute, "call-inline-cost, call-threshold-bonus, function-inline-*, inline-max-stacksize, \
        memprof, min-legal-vector-width, nooutline, prefer-vector-width, profile-sample-accurate, \
        sample-profile-suffix-elision-policy, tune-cpu, use-sample-profile", TUNING),
    (StringAttribute, "guarded-control-stack", SHADOW_STACK),
    (StringAttribute, "thinlto-internalize", LINK_TIME),
    (StringAttribute, "disable-tail-calls, no-frame-pointer-elim, \
        no-frame-pointer-elim-non-leaf, no-inline-line-tables", DEBUG),
    (StringAttribute, "frame-pointer", "only debuggers need it; code that walks the stack is refused"),
    (StringAttribute, "branch-target-enforcement=false, correctly-rounded-divide-sqrt-fp-math=false, \
        denorms-are-zero=false, no-jump-tables=false, null-pointer-is-valid=false, \
        sign-return-address=none, use-soft-float=false", OFF),
    (StringAttribute, "dontcall-error, dontcall-warn, warn-stack-size", "it only makes the compiler complain"),
    (StringAttribute, "darwin-stkchk-strong-link, probe-stack, stack-probe-size, stack-protector-buffer-size",
        "it matters only once a program has overrun its stack or a buffer"),
    (StringAttribute, "target-cpu, target-features",
        "it says which instructions may be used; a feature that changes more is refused"),
    (StringAttribute, "use-soft-float", "ARM passes floats in the same registers either way; elsewhere it is refused"),
    (StringAttribute, "thunk", "it matters only to musttail, which is refused"),

    (Flag, "disjoint, exact, inbounds, nneg, nsw, nusw, nuw, samesign, ninf, nnan", PROMISE),
    (Flag, "afn, arcp, contract, nsz, reassoc", LICENCE),

    (Metadata, "access_group, alias.scope, align, callback, callees, captures, dereferenceable, \
        dereferenceable_or_null, invariant.group, invariant.load, llvm.access.group, llvm.errno.tbaa, \
        llvm.mem.parallel_loop_access, mmra, noalias, noalias.addrspace, nofree, nonnull, noundef, \
        range, tbaa, tbaa.struct", PROMISE),
    (Metadata, "amdgpu.no.*, amdgpu.noclobber, amdgpu.uniform", PROMISE),
    (Metadata, "amdgpu.ignore.denormal.mode, fpmath", LICENCE),
    (Metadata, "PGOFuncName, PGOName, callsite, irr_loop, llvm.loop, make.implicit, memprof, nontemporal, prof, \
        section_prefix, unpredictable", TUNING),
    (Metadata, "DIAssignID, dbg, heapallocsite, llvm.dbg.*, llvm.pseudo_probe_desc, srcloc", DEBUG),
    (Metadata, "annotation, llvm.commandline, llvm.stats, thinlto_src_*", RECORD),
    (Metadata, "alloc_token, llvm.asan.globals, llvm.gcov, nosanitize", SANITIZER),
    (Metadata, "type, vcall_visibility", LINK_TIME),

    (ModuleFlag, "CodeView, CodeViewGHash, Debug Info Version, Dwarf Version, DWARF64, \
        debug-info-assignment-tracking", DEBUG),
    (ModuleFlag, "CG Profile, Code Model=1, Large Data Threshold, ProfileSummary, \
        RtLibUseGOT, SmallDataLimit, direct-access-external-data", TUNING),
    (ModuleFlag, "EnableSplitLTOUnit, LTOPostLink, ThinLTO, UnifiedLTO, Virtual Function Elim", LINK_TIME),
    (ModuleFlag, "MaxTLSAlign, SDK Version, arm-eabi-*, min_enum_size, openmp, \
        riscv-isa, wchar_size", RECORD),
    (ModuleFlag, "nosanitize_address", SANITIZER),
    (ModuleFlag, "guarded-control-stack", SHADOW_STACK),
    (ModuleFlag, "target-abi=ilp32, target-abi=lp64", "it is the default"),
    (ModuleFlag, "PIC Level, PIE Level", "llc's -relocation-model decides this in every release"),
    (ModuleFlag, "frame-pointer, probe-stack, uwtable", "it is only the default for functions that passes add"),
    (ModuleFlag, "Linker Options=, NumRegisterParameters=0, SemanticInterposition=0, \
        branch-protection-pauth-lr=0, branch-target-enforcement=0, \
        nvvm-reflect-ftz=0, sign-return-address=0, sign-return-address-all=0, \
        sign-return-address-with-bkey=0", OFF),

    (Layout, "F*", PROMISE),
    (Layout, "m:*", "the release takes the mangling of symbols from the triple"),
    (Layout, "A*, G*, P*, ni:*, p*", "it is about address spaces; code that depends on it is refused"),

    (Intrinsic, "assume, experimental.noalias.scope.decl, invariant.end, invariant.group.barrier, \
        invariant.start, launder.invariant.group, ssa.copy, strip.invariant.group", PROMISE),
    (Intrinsic, "codeview.annotation, dbg.*, fake.use, pseudoprobe", DEBUG),
    (Intrinsic, "annotation, ptr.annotation, var.annotation", RECORD),
    (Intrinsic, "donothing, x86.sse2.pause", TUNING),
    (Intrinsic, "arithmetic.fence", "it holds back reassociation, which is not allowed without flags"),

    (StringAttribute, "nvvm.grid_constant", PROMISE),
    (Other, "operand bundle of llvm.assume, dso_local, dso_local_equivalent, inrange, \
        inrange on an index, local_unnamed_addr, unnamed_addr of an alias, alignment above 2^29", PROMISE),
    (Other, "probability of llvm.expect, origin of branch weights, spin-loop hint, use-list order", TUNING),
    (Other, "debug location, debug record, DWARF version, debug information*, notail, \
        code of llvm.ubsantrap, attachment of a local value, metadata node with local values", DEBUG),
    (Other, "version 6 of AMD's code objects", "version 5 passes the same arguments"),
    (Other, "name of a newer processor", "an older one is named, whose instructions it has too"),
    (Other, "advice to a coroutine that is already split", "only the splitting reads it"),
    (Other, "rule for merging a module flag", "modules that disagree then fail to link"),
    (Other, "source file name, other name of a type", RECORD),
    (Other, "`s` in the data layout", "nothing has read it since 3.3"),
    (Other, "alignment of i8 in the data layout", "no i8 is in memory"),
    (Other, "dllimport of an alias", "the module defines it, so nothing is imported"),
    (Other, "call of llvm.lifetime.*, call of llvm.invariant.*", PROMISE),
    (Other, "call of llvm.var.annotation, annotation", RECORD),
    (Other, "stray byte after the bitstream", "no release reads it"),
    (Other, "module hash, summary", LINK_TIME),
    (Other, "no_cfi, sanitizer setting", SANITIZER),
    (Other, "model of a thread-local variable, synchronization scope, weak on cmpxchg", GENERAL),
    (Other, "distinct on metadata", "no metadata that LLVM tells apart by identity is kept"),
    (Other, "comdat", "its members are weak or local, so the linker takes one copy or ignores the others"),
    (Other, "comdat that is never deduplicated", "it only lets the linker discard its members together"),
    (Other, "data of a constructor or destructor", "the function runs once whichever copy is linked"),
    (Other, "attached call with no function", "it calls nothing, and LLVM drops it as it reads"),
    (Other, "kernel metadata of a helper", "the kernel itself keeps it"),
    (Other, "personality of a function with no landingpad, unused declaration of an intrinsic", "nothing uses it"),
];

/// What an old release takes as a flag of its tools, and how. `{}` stands for the value.
#[rustfmt::skip]
const TOOL_FLAGS: &[(Sort, &str, &str)] = &[
    (StringAttribute, "no-builtins, no-builtin-*", "give opt -disable-simplify-libcalls"),
    (StringAttribute, "no-jump-tables", "give llc -disable-jump-tables"),
    (StringAttribute, "split-stack", "give llc -segmented-stacks"),
    (StringAttribute, "trap-func-name", "give llc -trap-func={}"),
    (ModuleFlag, "Code Model=2", "give llc -code-model=kernel"),
    (ModuleFlag, "Code Model=3", "give llc -code-model=medium"),
    (ModuleFlag, "Code Model=4", "give llc -code-model=large"),
    (ModuleFlag, "target-abi", "give llc -target-abi={}"),
    (ModuleFlag, "override-stack-alignment", "give llc -stack-alignment={}"),
    (ModuleFlag, "Linker Options", "give the linker {}"),
    (Metadata, "llvm.linker.options", "give the linker {}"),
    (Metadata, "llvm.dependent-libraries", "link with {}"),
];

/// For the processors whose triples start so: the target features that only add or take away
/// instructions, and those among them whose registers carry arguments, so that they must stay on.
#[rustfmt::skip]
pub(super) const EXTENSIONS: &[(&[&str], &str, &str)] = &[
    (super::X86, "3dnow*, 64bit, adx, aes, amx-*, avx*, bmi*, ccmp, cf, cldemote, clflushopt, clwb, \
        clzero, cmov, cmpccxadd, crc32, cx16, cx8, egpr, enqcmd, evex512, f16c, fma*, fsgsbase, fxsr, \
        gfni, hreset, invpcid, kl, lwp, lzcnt, mmx, movbe, movdir*, movrs, mpx, mwaitx, ndd, nf, pclmul, \
        pconfig, pku, popcnt, ppx, prefetch*, prfchw, ptwrite, push2pop2, raoint, rdp*, rdrnd, rdseed, \
        rtm, sahf, serialize, sgx, sha*, shstk, sm3, sm4, sse*, ssse3, tbm, tsxldtrk, uintr, usermsr, \
        vaes, vpclmulqdq, waitpkg, wbnoinvd, widekl, x87, xop, xsave*, zu, \
        allow-light-256-bit, false-deps-*, fast-*, idiv*, macrofusion, nopl, slow-*, vzeroupper", "sse, sse2, x87"),
    (super::AARCH64, "aes, altnzcv, bf16, bti, ccdp, ccidx, ccpp, complxnum, crc, crypto, dit, dotprod, \
        ete, fix-cortex-a53-835769, flagm, fmv, fp-armv8, fp16fml, fpac, fptoint, fullfp16, i8mm, jsconv, \
        lse, mte, neon, outline-atomics, pauth, perfmon, predres, rand, ras, rcpc*, rdm, sb, sha2, sha3, \
        sm4, sme*, spe*, ssbs, sve*, trbe, v8*, v9*, wfxt, zcm, zcz*", "fp-armv8, neon"),
    (super::ARM, "aes, armv*, bf16, cde*, crc, crypto, d16, d32, dotprod, dsp, fp-*, fp16*, fp64, fpregs*, \
        fullfp16, hwdiv*, i8mm, lob, mve*, neon, pacbti, ras, read-tp-*, sb, sha2, soft-float*, \
        strict-align, thumb-mode, thumb2, v5te, v6*, v7*, v8*, vfp*", ""),
    (&["powerpc", "ppc"], "64bit*, allow-unaligned-fp-access, altivec, bpermd, cmpb, crbits, crypto, \
        direct-move, extdiv, fcpsgn, fpcvt, fprnd, fpu, fre*, frsqrte*, fsqrt, fus*, hard-float, htm, icbt, \
        isa-*, isel, ldbrx, lfiwax, mfocrf, partword-atomics, popcntd, power*, predictable-select-expensive, \
        quadword-atomics, recipprec, stfiwx, two-const-nr, vsx", "fpu, hard-float"),
    (&["mips"], "fpxx, mips*, nooddspreg", ""),
    (&["riscv"], "64bit, a, b, c, d, f, i, m, relax, v, z*", ""),
    (&["wasm"], "bulk-memory*, call-indirect-overlong, exception-handling, multivalue, mutable-globals, \
        nontrapping-fptoint, reference-types, sign-ext, simd128", ""),
    (&["nvptx"], "ptx*, sm_*", ""),
];

/// One of the lists, by label.
#[derive(Default)]
struct Index {
    exact: HashMap<String, &'static str>,
    patterns: Vec<(String, &'static str)>,
}

impl Index {
    fn new(list: &[(Sort, &str, &'static str)]) -> Self {
        let mut index = Self::default();
        for &(sort, names, text) in list {
            for name in names.split(", ") {
                let label = match name.split_once('=') {
                    Some((name, value)) => format!("{}={value}", sort.label(name)),
                    None => sort.label(name),
                };
                if label.contains('*') {
                    index.patterns.push((label, text));
                } else {
                    index.exact.insert(label, text);
                }
            }
        }
        index
    }

    fn get(&self, label: &str) -> Option<&'static str> {
        let by_pattern = || self.patterns.iter().find(|(pattern, _)| is_listed(pattern, label));
        self.exact.get(label).copied().or_else(|| by_pattern().map(|(_, text)| *text))
    }
}

/// Why the thing with this label may be dropped, if it is a hint.
pub(crate) fn reason(label: &str) -> Option<&'static str> {
    static INDEX: LazyLock<Index> = LazyLock::new(|| Index::new(HINTS));
    INDEX.get(label)
}

/// How to tell an old release's tools about the thing with this label, if they have a flag for it.
pub(super) fn tool_flag(label: &str) -> Option<&'static str> {
    static INDEX: LazyLock<Index> = LazyLock::new(|| Index::new(TOOL_FLAGS));
    INDEX.get(label)
}
