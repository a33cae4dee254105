//! Modules written out word by word: what needs context, what is unknown, and what is wrong.

use opcodec_spirv::kinds::{Capability, Decoration};
use opcodec_spirv::opcodec::{Error, ErrorKind, List, Value};
use opcodec_spirv::{CaseValue, Id, Literal, Module, ModuleWriter, Op, Version};

const SHADER: &[u8] = include_bytes!("../../../../examples/data/ripple.spv");

/// A module of instructions that are each an opcode and its operands.
fn module(instructions: &[&[u32]]) -> Vec<u8> {
    let mut words = vec![0x0723_0203, 0x0001_0000, 0, 100, 0];
    for instruction in instructions {
        words.push((instruction.len() as u32) << 16 | instruction[0]);
        words.extend(&instruction[1..]);
    }
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

fn import(id: u32, name: &str) -> Vec<u32> {
    let mut bytes = name.as_bytes().to_vec();
    bytes.resize((bytes.len() + 1).next_multiple_of(4), 0);
    [11, id]
        .into_iter()
        .chain(bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes))
        .collect()
}

/// The text of each instruction, once the module has come back byte for byte.
fn listing(bytes: &[u8]) -> Result<Vec<String>, Error> {
    let module = Module::new(bytes)?;
    let (mut writer, mut lines) = (ModuleWriter::with_header(module.header()), Vec::new());
    for op in module.instructions() {
        let op = op?;
        writer.push(&op).unwrap();
        lines.push(op.to_string());
    }
    assert_eq!(writer.finish(), bytes);
    Ok(lines)
}

fn last_line(instructions: &[&[u32]]) -> String {
    listing(&module(instructions)).unwrap().pop().unwrap()
}

fn failure(instructions: &[&[u32]]) -> String {
    listing(&module(instructions)).unwrap_err().to_string()
}

#[test]
fn a_literal_has_the_width_of_its_type() {
    assert_eq!(last_line(&[&[21, 1, 64, 1], &[43, 1, 2, !0, !0]]), "%2 = OpConstant %1 -1");
    assert_eq!(last_line(&[&[21, 1, 8, 0], &[43, 1, 2, 200]]), "%2 = OpConstant %1 200");
    assert_eq!(
        last_line(&[&[22, 1, 64], &[50, 1, 2, 0, 0x3ff8_0000]]),
        "%2 = OpSpecConstant %1 1.5"
    );
    assert_eq!(last_line(&[&[21, 1, 96, 0], &[43, 1, 2, 7, 8, 9]]), "%2 = OpConstant %1 7 8 9");
    assert_eq!(
        failure(&[&[43, 1, 2, 5]]),
        "at word 5 (byte 0x14): OpConstant, operand `value`: the result type is no number type \
         declared earlier"
    );
}

#[test]
fn a_switch_takes_its_width_from_the_selector() {
    let bytes = module(&[&[21, 1, 64, 0], &[1, 1, 2], &[251, 2, 3, 0, 1, 4]]);
    let module = Module::new(&bytes).unwrap();
    let Some(Ok(Op::Switch { cases, .. })) = module.instructions().last() else { panic!() };
    let cases: Vec<_> = cases.iter().map(|case| (case.value, case.label)).collect();
    assert_eq!(cases, [(CaseValue::U64(1 << 32), Id(4))]);
    assert_eq!(
        last_line(&[&[21, 1, 32, 0], &[1, 1, 2], &[251, 2, 3, 0, 4, 1, 5]]),
        "OpSwitch %2 %3 0 %4 1 %5"
    );
}

#[test]
fn an_extended_instruction_goes_by_its_set() {
    let (glsl, opencl) = (import(1, "GLSL.std.450"), import(2, "OpenCL.std"));
    assert_eq!(last_line(&[&glsl, &opencl, &[12, 3, 4, 1, 1, 5]]), "%4 = OpExtInst %3 %1 Round %5");
    assert_eq!(last_line(&[&glsl, &opencl, &[12, 3, 4, 2, 1, 5]]), "%4 = OpExtInst %3 %2 acosh %5");
    assert!(
        failure(&[&[12, 3, 4, 1, 1, 5]]).ends_with("1 is not the id of an earlier OpExtInstImport")
    );
}

#[test]
fn what_is_unknown_is_carried_through_and_refused_when_strict() {
    let (glsl, vendor) = (import(1, "GLSL.std.450"), import(1, "Vendor.new"));
    let cases: [&[&[u32]]; 6] = [
        &[&[0xfffe, 1, 2]],
        &[&[17, 0x7fff_0000]],
        &[&[71, 1, 0x7fff_0000, 8, 9]],
        &[&[62, 1, 2, 0x4000_0000, 8]],
        &[&glsl, &[12, 3, 4, 1, 9999, 5]],
        &[&vendor, &[12, 3, 4, 1, 1, 5]],
    ];
    for instructions in cases {
        let bytes = module(instructions);
        assert_eq!(listing(&bytes).unwrap().len(), instructions.len());
        let module = Module::new(&bytes).unwrap();
        assert!(module.instructions().last().unwrap().unwrap().has_unknown(), "{instructions:?}");
        assert!(module.instructions().strict().any(|op| op.is_err()), "{instructions:?}");
    }
}

#[test]
fn too_few_and_too_many_words_are_errors() {
    let at = "at word 5 (byte 0x14): OpTypeInt";
    assert_eq!(
        failure(&[&[21, 1, 32]]),
        format!("{at}, operand `signedness`: the instruction is too short for its operands")
    );
    assert_eq!(
        failure(&[&[21, 1, 32, 0, 0]]),
        format!("{at}: 1 unit is left over after the last operand")
    );
    let mut no_length = module(&[&[0]]);
    no_length[22] = 0;
    assert_eq!(listing(&no_length).unwrap_err().kind(), ErrorKind::BadLength { length: 0 });
}

#[test]
fn byte_order_and_alignment_change_nothing() {
    let expected = listing(SHADER).unwrap();
    assert!(expected.iter().any(|line| line.contains("\"GLSL.std.450\"")));
    let swapped: Vec<u8> = SHADER.chunks(4).flat_map(|word| word.iter().rev().copied()).collect();
    assert_eq!(listing(&swapped).unwrap(), expected);
    for shift in 1..4 {
        let shifted = [&vec![0; shift], SHADER].concat();
        assert_eq!(listing(&shifted[shift..]).unwrap(), expected);
    }
}

#[test]
fn a_cut_is_an_error_unless_it_falls_between_instructions() {
    let whole = listing(SHADER).unwrap();
    let read: Vec<_> = (0..SHADER.len()).filter_map(|end| listing(&SHADER[..end]).ok()).collect();
    assert!(read.iter().map(Vec::len).eq(0..whole.len()));
}

#[test]
fn a_damaged_module_comes_back_or_is_refused() {
    let (mut random, mut refused) = (fastrand::Rng::with_seed(2), 0);
    for _ in 0..1000 {
        let mut bytes = SHADER.to_vec();
        (0..3).for_each(|_| bytes[random.usize(4..SHADER.len())] ^= 1 << random.u8(..8));
        refused += usize::from(listing(&bytes).is_err());
    }
    assert!((100..900).contains(&refused), "{refused}");
}

#[test]
fn a_new_module_s_bound_lies_above_its_ids_and_not_its_literals() {
    let mut writer = ModuleWriter::new(Version::new(1, 0));
    writer.push(&Op::Decorate { target: Id(6), decoration: Decoration::Location(500) }).unwrap();
    assert_eq!(writer.fresh_id(), Id(7));
    assert!(writer.push(&Op::Label { result: Id(u32::MAX) }).is_err());
    assert_eq!(Module::new(&writer.finish()).unwrap().header().bound, 8);
}

#[test]
fn an_instruction_that_would_not_read_back_leaves_the_module_as_it_was() {
    let mut writer = ModuleWriter::new(Version::new(1, 0));
    writer.push(&Op::TypeInt { result: Id(1), width: 32, signedness: 0 }).unwrap();
    let members = vec![Id(1); 65_534];
    let refused = [
        Op::Constant { result_type: Id(1), result: Id(2), value: Literal::U64(1) },
        Op::Name { target: Id(1), name: "a\0b".into() },
        Op::TypeStruct { result: Id(2), member_types: List::new(&members) },
        Op::Unknown { opcode: 17, operands: List::new(&[1]) },
    ];
    assert!(refused.iter().all(|op| writer.push(op).is_err()));
    writer.push(&Op::Capability { capability: Capability::Shader }).unwrap();
    assert_eq!(writer.finish()[20..], module(&[&[21, 1, 32, 0], &[17, 1]])[20..]);
}

#[test]
fn spirv_takes_memory_for_its_ids_and_not_for_its_bound_or_instructions() {
    let decode = |additions: usize| {
        let header = [0x0723_0203, 0x0001_0000, 0, u32::MAX, 0, 4 << 16 | 21, 1, 32, 0];
        let additions = [5 << 16 | 128, 1, 2, 3, 4].repeat(additions);
        let far = [3 << 16 | 1, 1, u32::MAX - 1];
        let words = [&header[..], &additions, &far].concat();
        let bytes: Vec<u8> = words.into_iter().flat_map(u32::to_le_bytes).collect();
        allocation_counter::measure(|| {
            assert!(
                opcodec_spirv::Module::new(&bytes).unwrap().instructions().all(|op| op.is_ok())
            );
        })
    };
    let (short, long) = (decode(1), decode(10_000));
    assert_eq!(long.count_total, short.count_total);
    assert!(long.bytes_total < 4096, "{long:?}");
}

#[test]
#[cfg(target_pointer_width = "64")]
fn an_instruction_takes_64_bytes() {
    assert_eq!(size_of::<Op>(), 64);
}
