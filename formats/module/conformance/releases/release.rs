//! What LLVM 3.0 has. LLVM 14 takes much more, so it cannot tell whether a file is for 3.0.

use opcodec_bitcode::bitstream::{Cursor, Entry};
use opcodec_module::{Module, Type, TypeId};

const ANY: usize = usize::MAX;

/// For each block, its record codes, each with the most operands that it can have.
#[rustfmt::skip]
const RECORDS: &[(u32, &[(u64, usize)])] = &[
    (0, &[(1, 1)]),
    (8, &[(2, ANY), (3, ANY), (4, ANY), (5, ANY), (6, ANY), (7, 9), (8, 10), (9, 4), (11, ANY)]),
    (9, &[(1, ANY)]),
    (11, &[
        (1, 1), (2, 0), (3, 0), (4, 1), (5, ANY), (6, 2), (7, ANY), (8, ANY), (9, ANY), (10, 4),
        (11, 3), (12, ANY), (13, 3), (14, 3), (15, 3), (16, 3), (17, 4), (18, ANY), (19, 4),
        (20, ANY), (21, 3),
    ]),
    (12, &[
        (1, 1), (2, 5), (3, 4), (4, ANY), (6, 4), (7, 5), (8, 5), (10, 2), (11, 3), (12, ANY),
        (13, ANY), (15, 0), (16, ANY), (19, 4), (20, 4), (23, 3), (24, 5), (26, ANY), (27, ANY),
        (28, 4), (29, 5), (30, ANY), (31, ANY), (33, 0), (34, ANY), (35, 4), (36, 2), (37, 7),
        (38, 7), (39, 2), (40, ANY), (41, 6), (42, 7),
    ]),
    (14, &[(1, ANY), (2, ANY)]),
    (15, &[(1, ANY), (4, ANY), (6, ANY), (8, ANY), (9, ANY), (10, ANY)]),
    (16, &[(11, ANY)]),
    (17, &[
        (1, 1), (2, 0), (3, 0), (4, 0), (5, 0), (6, 1), (7, 1), (8, 2), (9, ANY), (11, 2), (12, 2),
        (13, 0), (14, 0), (15, 0), (16, 0), (17, 0), (18, ANY), (19, ANY), (20, ANY),
    ]),
];

/// Each intrinsic with its type. `T` is the type in its name, and `P`, `Q` are the pointers there.
const INTRINSICS: &str = "
    va_start va_end stackrestore eh.sjlj.longjmp: void (i8*)
    va_copy: void (i8*, i8*)
    gcroot: void (i8**, i8*)
    gcread: i8* (i8*, i8**)
    gcwrite: void (i8*, i8*, i8**)
    returnaddress frameaddress eh.dwarf.cfa: i8* (i32)
    stacksave eh.sjlj.lsda: i8* ()
    prefetch: void (i8*, i32, i32, i32)
    pcmarker: void (i32)
    readcyclecounter: i64 ()
    stackprotector: void (i8*, i8**)
    memcpy.P.Q.T memmove.P.Q.T: void (P, Q, T, i32, i1)
    memset.P.T: void (P, i8, T, i32, i1)
    sqrt.T sin.T cos.T log.T log2.T log10.T exp.T exp2.T bswap.T ctpop.T ctlz.T cttz.T: T (T)
    pow.T expect.T: T (T, T)
    powi.T: T (T, i32)
    fma.T: T (T, T, T)
    objectsize.T: T (i8*, i1)
    sadd.with.overflow.T ssub.with.overflow.T smul.with.overflow.T: { T, i1 } (T, T)
    uadd.with.overflow.T usub.with.overflow.T umul.with.overflow.T: { T, i1 } (T, T)
    dbg.declare: void (metadata, metadata)
    dbg.value: void (metadata, i64, metadata)
    eh.typeid.for eh.sjlj.setjmp: i32 (i8*)
    eh.return.T: void (T, i8*)
    eh.unwind.init trap x86.sse2.mfence: void ()
    init.trampoline: void (i8*, i8*, i8*)
    adjust.trampoline: i8* (i8*)
    lifetime.start lifetime.end: void (i64, i8*)
    invariant.start: {  }* (i64, i8*)
    flt.rounds: i32 ()
    convert.to.fp16: i16 (float)
    convert.from.fp16: float (i16)
    x86.sse.max.ps: <4 x float> (<4 x float>, <4 x float>)
    x86.sse2.pmadd.wd: <4 x i32> (<8 x i16>, <8 x i16>)
    x86.sse2.pslli.w: <8 x i16> (<8 x i16>, i32)
    x86.sse2.packssdw.128: <8 x i16> (<4 x i32>, <4 x i32>)
    x86.sse2.pmovmskb.128: i32 (<16 x i8>)
    x86.sse2.psrl.dq: <2 x i64> (<2 x i64>, i32)
    x86.mmx.psrl.q: x86_mmx (x86_mmx, x86_mmx)
    x86.sse3.hadd.ps: <4 x float> (<4 x float>, <4 x float>)
    x86.ssse3.pshuf.b.128: <16 x i8> (<16 x i8>, <16 x i8>)
    x86.ssse3.pmul.hr.sw.128: <8 x i16> (<8 x i16>, <8 x i16>)
    x86.sse41.dpps x86.sse41.insertps: <4 x float> (<4 x float>, <4 x float>, i32)
    x86.sse41.mpsadbw: <8 x i16> (<16 x i8>, <16 x i8>, i32)
    x86.sse41.ptestz: i32 (<4 x float>, <4 x float>)
    x86.sse41.round.ps: <4 x float> (<4 x float>, i32)
    x86.sse42.pcmpistri128: i32 (<16 x i8>, <16 x i8>, i8)
    x86.aesni.aesenc: <2 x i64> (<2 x i64>, <2 x i64>)
    x86.aesni.aeskeygenassist: <2 x i64> (<2 x i64>, i8)
    x86.avx.hadd.ps.256: <8 x float> (<8 x float>, <8 x float>)
    x86.sse42.crc32.32.8: i32 (i32, i8)
    x86.sse42.crc32.32.16: i32 (i32, i16)
    x86.sse42.crc32.32.32: i32 (i32, i32)
    x86.sse42.crc32.64.8: i64 (i64, i8)
    x86.sse42.crc32.64.64: i64 (i64, i64)
    arm.neon.vabds.T arm.neon.vabdu.T arm.neon.vmaxu.T arm.neon.vqdmulh.T: T (T, T)
    arm.neon.vtbl1: <8 x i8> (<8 x i8>, <8 x i8>)
    arm.neon.vmulls.v8i16 arm.neon.vmullu.v8i16 arm.neon.vmullp.v8i16: <8 x i16> (<8 x i8>, <8 x i8>)
    arm.neon.vmulls.v4i32 arm.neon.vmullu.v4i32: <4 x i32> (<4 x i16>, <4 x i16>)
    arm.neon.vmulls.v2i64 arm.neon.vmullu.v2i64: <2 x i64> (<2 x i32>, <2 x i32>)
    arm.neon.vld1.T: T (i8*, i32)
    arm.neon.vld2.T: { T, T } (i8*, i32)
    arm.neon.vld3.T: { T, T, T } (i8*, i32)
    arm.neon.vld4.T: { T, T, T, T } (i8*, i32)
    arm.neon.vld2lane.T: { T, T } (i8*, T, T, i32, i32)
    arm.neon.vld3lane.T: { T, T, T } (i8*, T, T, T, i32, i32)
    arm.neon.vld4lane.T: { T, T, T, T } (i8*, T, T, T, T, i32, i32)
    arm.neon.vst1.T: void (i8*, T, i32)
    arm.neon.vst2.T: void (i8*, T, T, i32)
    arm.neon.vst3.T: void (i8*, T, T, T, i32)
    arm.neon.vst4.T: void (i8*, T, T, T, T, i32)
    arm.neon.vst2lane.T: void (i8*, T, T, i32, i32)
    arm.neon.vst3lane.T: void (i8*, T, T, T, i32, i32)
    arm.neon.vst4lane.T: void (i8*, T, T, T, T, i32, i32)";

/// The type that a part of an intrinsic's name spells.
fn spelled(part: &str) -> String {
    let split = |rest: &str| {
        rest.find(char::is_alphabetic).map(|at| (rest[..at].to_owned(), spelled(&rest[at..])))
    };
    match (part, part.get(1..).and_then(split)) {
        ("f32", _) => "float".into(),
        ("f64", _) => "double".into(),
        ("f80", _) => "x86_fp80".into(),
        ("f128", _) => "fp128".into(),
        ("ppcf128", _) => "ppc_fp128".into(),
        (_, Some((length, element))) if part.starts_with('v') => format!("<{length} x {element}>"),
        (_, Some((space, pointee))) if space == "0" => format!("{pointee}*"),
        (_, Some((space, pointee))) => format!("{pointee} addrspace({space})*"),
        _ => part.into(),
    }
}

fn is_intrinsic(name: &str, ty: &str) -> bool {
    INTRINSICS.lines().filter_map(|line| line.trim().split_once(": ")).any(
        |(patterns, signature)| {
            patterns.split(' ').any(|pattern| {
                let mut signature = signature.to_owned();
                let matches = pattern.split('.').zip(name.split('.')).all(|(wanted, part)| {
                    let is_type = matches!(wanted, "T" | "P" | "Q");
                    if is_type {
                        signature = signature.replace(wanted, &spelled(part));
                    }
                    is_type || wanted == part
                });
                matches && pattern.split('.').count() == name.split('.').count() && signature == ty
            })
        },
    )
}

fn is_layout_specifier(part: &str) -> bool {
    let numbers = |text: &str| {
        text.split(':')
            .map(|it| it.parse::<u32>().ok())
            .collect::<Option<Vec<_>>>()
            .map(|it| it.len())
    };
    match part.split_at(1) {
        ("e" | "E", "") => true,
        ("p", rest) => matches!(rest.strip_prefix(':').and_then(numbers), Some(2 | 3)),
        ("i" | "v" | "f" | "a" | "s", rest) => matches!(numbers(rest), Some(2 | 3)),
        ("n", rest) => numbers(rest).is_some(),
        ("S", rest) => numbers(rest) == Some(1),
        _ => false,
    }
}

/// Whether the operands of a record that 3.0 has are 3.0's too.
fn has_known_operands(block: u32, code: u64, operands: &[u64]) -> bool {
    let from_end = |count: usize| operands[operands.len() - count];
    match (block, code) {
        (8, 7) => operands[1] <= 1 && operands[3] <= 15 && operands.get(7) <= Some(&1),
        (8, 8) => operands[3] <= 15,
        (8, 9) => matches!(operands[2], 0 | 1 | 3 | 9 | 10),
        (9, 1) => {
            operands.chunks(2).all(|pair| pair[1] < 1 << 42)
                && operands.iter().step_by(2).is_sorted()
        }
        (11, 11) => operands[0] <= 11,
        (11, 12 | 20) => operands.len().is_multiple_of(2),
        (11, 18) => operands[0] <= 3,
        (12, 3) => from_end(1) <= 11,
        (12, 13) => operands[1] < 1 << 10,
        (12, 16) => operands.len() % 2 == 1 && operands.len() > 1,
        (17, 7) => operands[0] < 1 << 23,
        (12, 19) => from_end(1) <= 30,
        (12, 34) => operands[1] < 1 << 11,
        (12, 38) => from_end(4) <= 10 && from_end(1) <= 1,
        (12, 36 | 37 | 41 | 42) => from_end(1) <= 1,
        _ => true,
    }
}

/// All that is in the file and not in 3.0.
pub(crate) fn faults(file: &[u8]) -> Vec<String> {
    let mut faults = Vec::new();
    let codes = |block| RECORDS.iter().find(|(id, _)| *id == block).map(|(_, codes)| *codes);
    let mut cursor = Cursor::new(file).unwrap();
    while let Some(entry) = cursor.next().unwrap() {
        match entry {
            Entry::Enter(block) if codes(block.id).is_none() => {
                faults.push(format!("block {}", block.id))
            }
            Entry::Record(record) => {
                let (block, code, operands) = (record.block_id(), record.code(), record.operands());
                let fits = |&(known, most): &(u64, usize)| known == code && operands.len() <= most;
                if !codes(block).unwrap_or_default().iter().any(fits)
                    || !has_known_operands(block, code, operands)
                {
                    faults.push(format!("record {code} of block {block}"));
                }
            }
            _ => {}
        }
    }
    let module = Module::read(file).expect("the file resolves");
    let layout = module.data_layout.to_string();
    // 3.0 passes over `m:o`. Only AArch64 needs it, which no release without it can compile for.
    let is_aarch64 = module.triple.starts_with(b"arm64") || module.triple.starts_with(b"aarch64");
    let specifiers =
        layout.split('-').filter(|&part| !(part.is_empty() || is_aarch64 && part == "m:o"));
    faults.extend(
        specifiers.filter(|part| !is_layout_specifier(part)).map(|part| format!("layout {part}")),
    );
    let shown = |ty: TypeId| module.types.display(ty).to_string();
    for (_, global) in module.globals() {
        let (name, ty) = (global.name.to_string(), shown(global.value_type()));
        let is_known = match name.strip_prefix("llvm.") {
            Some("global_ctors" | "global_dtors") => ty.ends_with(" x { i32, ... ()* }]"),
            Some(name) if global.function().is_some() => is_intrinsic(name, &ty),
            _ => true,
        };
        faults.extend((!is_known).then(|| format!("{name}: {ty}")));
    }
    for (id, ty) in module.types.iter() {
        if matches!(*ty, Type::Vector { element, .. } if matches!(module.types[element], Type::Pointer { .. }))
        {
            faults.push(shown(id));
        }
    }
    faults.sort();
    faults.dedup();
    faults
}

#[test]
fn the_lists_hold_all_that_real_files_of_3_0_have() {
    let files = opcodec_tests::corpus::bitcode_files()
        .into_iter()
        .filter(|(_, row)| row["format"] == "3.0");
    let checked = files.inspect(|(path, _)| {
        assert_eq!(faults(&opcodec_tests::corpus::read(path)), [""; 0], "{path:?}")
    });
    assert!(checked.count() >= 10);
}

#[test]
fn the_lists_lack_what_llvm_14_takes() {
    let text = r#"target datalayout = "e-m:e-p270:32:32-i64:64"
        declare i32 @llvm.smax.i32(i32, i32)
        declare i32 @llvm.ctlz.i32(i32, i1)
        declare i32 @llvm.ctpop.i32(i32)
        define <2 x i8*> @f(<2 x i8*> %0) {
            %2 = freeze <2 x i8*> %0
            ret <2 x i8*> %2
        }"#;
    let faults =
        faults(&crate::kit::Bench::new().filter(crate::kit::Llvm::V14, "llvm-as", text.as_bytes()));
    let expected = [
        "block 23",
        "record 58 of block 12",
        "record 21 of block 17",
        "record 8 of block 8",
        "layout m:e",
        "layout p270:32:32",
    ];
    for fault in expected.into_iter().chain([
        "llvm.smax.i32: i32 (i32, i32)",
        "llvm.ctlz.i32: i32 (i32, i1)",
        "<2 x i8*>",
    ]) {
        assert!(faults.iter().any(|it| it == fault), "{fault} is not among {faults:?}");
    }
    assert!(!faults.iter().any(|it| it.contains("ctpop") || it.contains("i64:64")));
}
