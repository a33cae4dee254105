//! Each opcode against its fields, written out by hand for both versions.

use std::collections::BTreeSet;

use opcodec::{Abs, ErrorKind, Instruction, List, Reader};
use opcodec_pdl::bytecode::{
    Address, ConstraintId, ConstraintTail, Input, Keyed, Kind, Layout, Mem, Op, Output, RewriteId,
    Store, Version,
};

use crate::kit::bytes;

const A: Mem = Mem(1);
const B: Mem = Mem(2);
const C: Mem = Mem(3);
/// The first constant, which has two cases.
const CASES: Mem = Mem(9);
const STORE: Store = Store(6);
const YES: Address = Abs::new(0x0002_0064);
const NO: Address = Abs::new(200);
const TARGETS: List<Address> = List::new(&[YES, NO]);
const VALUE: Input = Input { kind: Kind::Value, at: B };
const VALUES: List<Input> = List::new(&[VALUE, Input { kind: Kind::ValueRange, at: C }]);
const TYPES: List<Input> =
    List::new(&[Input { kind: Kind::Type, at: B }, Input { kind: Kind::TypeRange, at: C }]);
const RESULTS: List<Output> = List::new(&[
    Output { kind: Kind::Attribute, store: None, at: A },
    Output { kind: Kind::TypeRange, store: Some(STORE), at: B },
    Output { kind: Kind::Operation, store: None, at: C },
]);
const KEYED: List<Keyed> = List::new(&[Keyed { key: CASES, attribute: A }]);
const TAIL: ConstraintTail = ConstraintTail { negated: true, results: RESULTS };

/// An instruction, its opcodes in LLVM 22 and 15 where it has one, and the fields after the opcode.
type Row = (Op<'static>, Option<u16>, Option<u16>, &'static [u16]);

#[rustfmt::skip]
const ROWS: &[Row] = &[
    (Op::ApplyConstraint { constraint: ConstraintId(7), args: VALUES, tail: Some(TAIL), yes: YES, no: NO }, Some(0), None,
        &[7, 2, 4, 2, 5, 3, 1, 3, 0, 1, 3, 6, 2, 1, 3, 100, 2, 200, 0]),
    (Op::ApplyConstraint { constraint: ConstraintId(7), args: VALUES, tail: None, yes: YES, no: NO }, None, Some(0),
        &[7, 2, 4, 2, 5, 3, 100, 2, 200, 0]),
    (Op::ApplyRewrite { rewrite: RewriteId(7), args: TYPES, results: RESULTS }, Some(1), Some(1),
        &[7, 2, 2, 2, 3, 3, 3, 0, 1, 3, 6, 2, 1, 3]),
    (Op::AreEqual { left: A, right: B, yes: YES, no: NO }, Some(2), Some(2), &[1, 2, 100, 2, 200, 0]),
    (Op::AreRangesEqual { kind: Kind::ValueRange, left: A, right: B, yes: YES, no: NO }, Some(3), Some(3), &[5, 1, 2, 100, 2, 200, 0]),
    (Op::Branch { to: YES }, Some(4), Some(4), &[100, 2]),
    (Op::CheckOperandCount { op: A, count: 0x0003_0004, at_least: true, yes: YES, no: NO }, Some(5), Some(5), &[1, 4, 3, 1, 100, 2, 200, 0]),
    (Op::CheckOperationName { op: A, name: B, yes: YES, no: NO }, Some(6), Some(6), &[1, 2, 100, 2, 200, 0]),
    (Op::CheckResultCount { op: A, count: 4, at_least: false, yes: YES, no: NO }, Some(7), Some(7), &[1, 4, 0, 0, 100, 2, 200, 0]),
    (Op::CheckTypes { range: A, types: B, yes: YES, no: NO }, Some(8), Some(8), &[1, 2, 100, 2, 200, 0]),
    (Op::Continue { level: 3 }, Some(9), Some(9), &[3]),
    (Op::CreateConstantTypeRange { range: A, store: STORE, types: B }, Some(10), Some(11), &[1, 6, 2]),
    (Op::CreateOperation { op: A, name: B, operands: VALUES, attributes: KEYED, types: Some(TYPES) }, Some(11), Some(10),
        &[1, 2, 2, 4, 2, 5, 3, 1, 9, 1, 2, 2, 2, 3, 3]),
    (Op::CreateOperation { op: A, name: B, operands: List::new(&[]), attributes: KEYED, types: None }, Some(11), Some(10),
        &[1, 2, 0, 1, 9, 1, 0xffff]),
    (Op::CreateDynamicTypeRange { range: A, store: STORE, parts: TYPES }, Some(12), None, &[1, 6, 2, 2, 2, 3, 3]),
    (Op::CreateDynamicValueRange { range: A, store: STORE, parts: VALUES }, Some(13), None, &[1, 6, 2, 4, 2, 5, 3]),
    (Op::EraseOp { op: A }, Some(14), Some(12), &[1]),
    (Op::ExtractOp { range: A, index: 7, op: B }, Some(15), Some(13), &[1, 7, 0, 2]),
    (Op::ExtractType { range: A, index: 7, ty: B }, Some(16), Some(14), &[1, 7, 0, 2]),
    (Op::ExtractValue { range: A, index: 7, value: B }, Some(17), Some(15), &[1, 7, 0, 2]),
    (Op::Finalize, Some(18), Some(16), &[]),
    (Op::ForEach { store: STORE, element: B, kind: Kind::Operation, level: 3, done: NO }, Some(19), Some(17), &[6, 2, 1, 3, 200, 0]),
    (Op::GetAttribute { attribute: A, op: B, key: C }, Some(20), Some(18), &[1, 2, 3]),
    (Op::GetAttributeType { ty: A, attribute: B }, Some(21), Some(19), &[1, 2]),
    (Op::GetDefiningOp { op: A, value: VALUE }, Some(22), Some(20), &[1, 4, 2]),
    (Op::GetOperand { index: 0, op: A, value: B }, Some(23), Some(21), &[1, 2]),
    (Op::GetOperand { index: 1, op: A, value: B }, Some(24), Some(22), &[1, 2]),
    (Op::GetOperand { index: 2, op: A, value: B }, Some(25), Some(23), &[1, 2]),
    (Op::GetOperand { index: 3, op: A, value: B }, Some(26), Some(24), &[1, 2]),
    (Op::GetOperand { index: 4, op: A, value: B }, Some(27), Some(25), &[4, 0, 1, 2]),
    (Op::GetOperands { group: u32::MAX, op: A, store: STORE, values: B }, Some(28), Some(26), &[0xffff, 0xffff, 1, 6, 2]),
    (Op::GetResult { index: 0, op: A, value: B }, Some(29), Some(27), &[1, 2]),
    (Op::GetResult { index: 1, op: A, value: B }, Some(30), Some(28), &[1, 2]),
    (Op::GetResult { index: 2, op: A, value: B }, Some(31), Some(29), &[1, 2]),
    (Op::GetResult { index: 3, op: A, value: B }, Some(32), Some(30), &[1, 2]),
    (Op::GetResult { index: 0x0001_0000, op: A, value: B }, Some(33), Some(31), &[0, 1, 1, 2]),
    (Op::GetResults { group: 7, op: A, store: Store::NONE, values: B }, Some(34), Some(32), &[7, 0, 1, 0xffff, 2]),
    (Op::GetUsers { users: A, store: STORE, value: VALUE }, Some(35), Some(33), &[1, 6, 4, 2]),
    (Op::GetValueType { ty: A, value: B }, Some(36), Some(34), &[1, 2]),
    (Op::GetValueRangeTypes { types: A, store: STORE, values: B }, Some(37), Some(35), &[1, 6, 2]),
    (Op::IsNotNull { entity: A, yes: YES, no: NO }, Some(38), Some(36), &[1, 100, 2, 200, 0]),
    (Op::RecordMatch { pattern: 7, next: NO, ops: List::new(&[A]), args: VALUES }, Some(39), Some(37), &[7, 200, 0, 1, 1, 2, 4, 2, 5, 3]),
    (Op::ReplaceOp { op: A, values: VALUES }, Some(40), Some(38), &[1, 2, 4, 2, 5, 3]),
    (Op::SwitchAttribute { attribute: A, cases: CASES, default: NO, targets: TARGETS }, Some(41), Some(39), SWITCH),
    (Op::SwitchOperandCount { op: A, cases: CASES, default: NO, targets: TARGETS }, Some(42), Some(40), SWITCH),
    (Op::SwitchOperationName { op: A, cases: List::new(&[B, C]), default: NO, targets: TARGETS }, Some(43), Some(41),
        &[1, 2, 2, 3, 200, 0, 100, 2, 200, 0]),
    (Op::SwitchResultCount { op: A, cases: CASES, default: NO, targets: TARGETS }, Some(44), Some(42), SWITCH),
    (Op::SwitchType { ty: A, cases: CASES, default: NO, targets: TARGETS }, Some(45), Some(43), SWITCH),
    (Op::SwitchTypes { range: A, cases: CASES, default: NO, targets: TARGETS }, Some(46), Some(44), SWITCH),
];
const SWITCH: &[u16] = &[1, 9, 200, 0, 100, 2, 200, 0];

fn layout(version: Version) -> Layout {
    Layout::new(version).with_constants(CASES.0, &[2, 3])
}

fn check_all(version: Version, opcodes: u16, opcode_of: fn(&Row) -> Option<u16>) {
    let mut layout = layout(version);
    for row @ (op, .., fields) in ROWS {
        let encoded = op.encode_into(&mut [0; 64], &layout).map(<[u8]>::to_vec);
        let Some(opcode) = opcode_of(row) else {
            assert!(encoded.is_err(), "{op}");
            continue;
        };
        let expected = bytes(&[&[opcode], *fields].concat());
        assert_eq!(encoded.as_ref(), Ok(&expected), "{op}");
        let mut reader = Reader::new(&expected);
        assert_eq!(Op::decode_from(&mut reader, &mut layout), Ok(*op));
        assert!(reader.is_empty(), "{op}");
    }
    assert_eq!(ROWS.iter().filter_map(opcode_of).collect::<BTreeSet<_>>(), (0..opcodes).collect());
    let error = Op::decode_from(&mut Reader::new(&bytes(&[opcodes])), &mut layout).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::UnknownOpcode { opcode: opcodes.into() });
}

#[test]
fn the_47_opcodes_of_llvm_22() {
    check_all(Version::Llvm22, 47, |row| row.1);
}

#[test]
fn the_45_opcodes_of_llvm_15() {
    check_all(Version::Llvm15, 45, |row| row.2);
}

#[test]
fn a_switch_needs_one_target_for_each_case_of_its_constant() {
    let switch = Op::SwitchType { ty: A, cases: Mem(CASES.0 + 1), default: NO, targets: TARGETS };
    let error = switch.encoded_size(&layout(Version::Llvm22)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::WrongLength { expected: 3, found: 2 });
}

#[test]
fn a_list_of_types_cannot_have_the_count_that_asks_for_inference() {
    let size = |count| {
        let types = vec![VALUE; count];
        let op = Op::CreateOperation {
            op: A,
            name: B,
            operands: VALUES,
            attributes: KEYED,
            types: Some(List::new(&types)),
        };
        op.encoded_size(&layout(Version::Llvm22))
    };
    assert!(size(0xfffe).is_ok() && size(0xffff).is_err() && size(0x1_0000).is_err());
}

#[test]
fn any_words_list_and_assemble_back() {
    for version in [Version::Llvm15, Version::Llvm22] {
        opcodec::testing::check_in::<Op>(|| Layout::new(version).with_constants(0, &[2, 0, 1]));
    }
}
