//! Operands by role, `serde`, `arbitrary`, and the property test's own verdicts.

use opcodec::reflect::{Draft, Reflect};
use opcodec::schema::Role;
use opcodec::{
    Bytes, Codec, Error, Instruction, List, Operand, Owned, Reader, Rel, Str, Writer, testing,
};

#[derive(Debug, Clone, Copy, PartialEq, Operand)]
#[op(prefix = "%")]
struct Id(#[op(use)] u8);

#[derive(Debug, Clone, Copy, PartialEq, Operand)]
enum Gpr {
    Ax,
    Bx,
}

#[derive(Debug, Clone, Copy, PartialEq, Operand)]
#[op(mask = u8)]
struct Access {
    volatile: bool,
    scope: Option<Id>,
    #[op(unknown)]
    other: u8,
}

#[derive(Debug, Clone, PartialEq, Instruction)]
#[op(format = Bytes)]
enum Op<'a> {
    Nop,
    Call {
        #[op(type)]
        returns: Id,
        #[op(def)]
        result: Id,
        cost: i8,
        #[op(count = u8)]
        args: List<'a, Id>,
        access: Access,
        unwind: Rel<i8>,
    },
    Clear(#[op(def)] Gpr, Gpr),
    Note(Str<'a>, f32, f64, [u8; 2], #[op(count = u8)] &'a [u8]),
}

const CALL: Op = Op::Call {
    returns: Id(1),
    result: Id(2),
    cost: -3,
    args: List::new(&[Id(4), Id(5)]),
    access: Access { volatile: true, scope: Some(Id(6)), other: 0x80 },
    unwind: Rel::new(-7),
};

#[test]
fn each_number_comes_with_its_role() {
    use Role::{Def, Target, Type, Use};
    let mut seen = Vec::new();
    for op in [CALL, Op::Clear(Gpr::Bx, Gpr::Ax)] {
        op.for_each_number(|slot, number| seen.push((slot.role, number)));
    }
    let roles = [Type, Def, Use, Use, Use, Target, Def].map(Some);
    let mut expected: Vec<_> = roles.into_iter().zip([1, 2, 4, 5, 6, -7, 1]).collect();
    expected.insert(2, (None, -3));
    assert_eq!(seen, expected);
}

#[test]
fn renumbering_reaches_lists_flags_and_enumerants_and_never_truncates() {
    let mut draft = Draft::new();
    let mut shifted = |op: &Op, by| {
        let is_id = |role| matches!(role, Some(Role::Def | Role::Use | Role::Type));
        let op = op.map_numbers(&mut draft, |slot, id| if is_id(slot.role) { id + by } else { id });
        op.map(|op| op.to_string()).map_err(|error| error.to_string())
    };
    let call = "Call %11, %12, -3, [%14, %15], volatile|scope|0x80(%16), -7";
    assert_eq!(shifted(&CALL, 10).unwrap(), call);
    assert_eq!(shifted(&CALL, 250).unwrap_err(), "256 does not fit in 8 bits");
    assert_eq!(shifted(&Op::Clear(Gpr::Ax, Gpr::Ax), 1).unwrap(), "Clear Bx, Ax");
    assert!(shifted(&Op::Clear(Gpr::Ax, Gpr::Ax), 2).is_err());
}

#[test]
fn json_has_names_and_keeps_what_is_no_text_or_number() {
    let note = Op::Note(Str::new(b"\xff\""), f32::NAN, 0.5, [1, 2], b"a");
    let program = [CALL, note].map(|op| Owned::new(&op));
    let json = serde_json::to_string(&program).unwrap();
    let expected = r#"[{"Call":{"returns":1,"result":2,"cost":-3,"args":[4,5],"access":{"volatile":true,"scope":6,"other":128},"unwind":-7}},{"Note":[[255,34],"0x7fc00000",0.5,[1,2],[97]]}]"#;
    assert_eq!(json, expected);
    assert_eq!(serde_json::from_str::<[Owned<Op>; 2]>(&json).unwrap(), program);
}

#[test]
fn wrong_json_is_refused_with_the_cause() {
    for (json, cause) in [
        (r#""Jump""#, "has no variant \"Jump\""),
        (r#""Call""#, "`Call` needs its operands"),
        (r#"{"Call":{"returns":256}}"#, "256 does not fit in 8 bits"),
        (r#"{"Call":{"returns":1}}"#, "missing field `result`"),
        (r#"{"Call":{"cots":1}}"#, "has no field \"cots\""),
        (r#"{"Note":["",1,1,[1],[]]}"#, "expected 2 elements"),
    ] {
        let error = serde_json::from_str::<Owned<Op>>(json).unwrap_err().to_string();
        assert!(error.contains(cause), "{json}: {error}");
    }
}

#[test]
fn arbitrary_values_survive_a_readable_and_a_compact_format() {
    let (mut random, mut names) = (fastrand::Rng::with_seed(1), std::collections::BTreeSet::new());
    for _ in 0..2000 {
        let bytes = [(); 96].map(|()| random.u8(..));
        let op: Owned<Op> = arbitrary::Unstructured::new(&bytes).arbitrary().unwrap();
        names.insert(op.get().variant().name);
        let json = serde_json::to_string(&op).unwrap();
        assert_eq!(serde_json::from_str::<Owned<Op>>(&json).unwrap(), op, "{json}");
        let compact = postcard::to_allocvec(&op).unwrap();
        assert_eq!(postcard::from_bytes::<Owned<Op>>(&compact).unwrap(), op);
    }
    assert_eq!(names.len(), 4);
}

#[test]
#[should_panic(expected = "is read back as")]
fn the_property_test_finds_a_codec_that_loses_a_bit() {
    enum Lossy {}

    impl<'a> Codec<'a, u8, Bytes, ()> for Lossy {
        fn decode(reader: &mut Reader<'a, Bytes>, cx: &()) -> Result<u8, Error> {
            Operand::decode(reader, cx)
        }

        fn encode(value: &u8, writer: &mut Writer<'_, Bytes>, cx: &()) -> Result<(), Error> {
            Operand::encode(&(value & 0x7f), writer, cx)
        }
    }

    #[derive(Instruction)]
    #[op(format = Bytes)]
    struct Push(#[op(with = Lossy)] u8);

    testing::check::<Push>();
}
