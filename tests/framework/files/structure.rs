//! Headers, sections and side tables, and the errors that name a place in them.

use opcodec::{
    Abs, BigEndian, Body, Bytes, ErrorKind, File, Instruction, KeptWidth, Operand, Reader, Uleb,
    Version, Words16,
};

use super::mistakes;

#[derive(Instruction)]
#[op(format = Bytes, context = Version)]
enum Op {
    #[op(terminator)]
    End,
    Push(u8, #[op(versions = 2..)] u8),
}

#[derive(Operand)]
#[op(magic = b"MD")]
struct Module<'a> {
    #[op(file_version = 1..=2)]
    version: u8,
    #[op(name = "section", each = *cx)]
    sections: Vec<Section<'a>>,
}

#[derive(Operand)]
#[op(context = Version)]
enum Section<'a> {
    Numbers(#[op(size = Uleb, count = Uleb)] KeptWidth<Vec<Number>>),
    Code(#[op(size = Uleb, count = Uleb, each = *cx)] Vec<Function<'a>>),
    #[op(unknown)]
    Other(u8, #[op(size = Uleb)] &'a [u8]),
}

#[derive(Operand)]
enum Number {
    Zero,
    Small(u8),
}

#[derive(Operand)]
#[op(context = Version)]
struct Function<'a> {
    #[op(within = code, count = u8)]
    handlers: Vec<Handler>,
    #[op(size = u8)]
    code: Body<'a, Op, Version>,
    #[op(within = code)]
    entry: Abs<u8>,
}

#[derive(Operand)]
struct Handler {
    from: Abs<u8>,
    to: Abs<u8>,
}

const TEXT: &str = "\
.version 1
.section Numbers([Zero, Small(7)]~2)
.section Other(9, b\"abc\")
.section Code([
    (handlers: [(from: C0, to: C1)], code: {
    C0:
        Push 5, 0
    C2:
        End
    C1:
    }, entry: C2)
])
";
const BYTES: &[u8] =
    b"MD\x01\0\x84\0\x02\0\x01\x07\x09\x03abc\x01\x09\x01\x01\0\x03\x03\x01\x05\0\x02";

fn with(place: usize, byte: u8) -> Vec<u8> {
    let mut bytes = BYTES.to_vec();
    bytes[place] = byte;
    bytes
}

fn failure(bytes: &[u8]) -> String {
    Module::disassemble(bytes).unwrap_err().to_string()
}

#[test]
fn a_file_comes_back_directly_and_through_its_listing() {
    assert_eq!(Module::disassemble(BYTES).unwrap(), TEXT);
    assert_eq!(Module::assemble(TEXT).unwrap(), BYTES);
    let module = Module::from_bytes(BYTES).unwrap();
    assert_eq!(module.to_bytes().unwrap(), BYTES);
    module.verify().unwrap();
    assert!(Module::from_reader(Reader::new(BYTES).strict()).err().unwrap().kind().is_unknown());
}

#[test]
fn another_version_moves_the_side_tables_with_the_code() {
    let new = Module { version: 2, ..Module::from_bytes(BYTES).unwrap() }.to_bytes().unwrap();
    assert!(new.ends_with(&[1, 0, 4, 4, 1, 5, 0, 0, 3]));
    assert_eq!(new, Module::assemble(TEXT.replace(".version 1", ".version 2")).unwrap());
    let astray = with(25, 1);
    let error =
        Module { version: 2, ..Module::from_bytes(&astray).unwrap() }.to_bytes().unwrap_err();
    assert_eq!(error.to_string(), "a side table names a place where no instruction starts");
}

#[test]
fn a_wrong_magic_and_an_unknown_version_are_named() {
    assert_eq!(failure(b"MZ\x01"), "at byte 0x0: this is no Module file: its magic is wrong");
    assert_eq!(failure(b""), "at byte 0x0: this is no Module file: its magic is wrong");
    assert!(failure(b"MD\x03").ends_with("version 3, and the newest that is known is 2"));
    assert!(failure(b"MD\x00").ends_with("version 0, and the oldest that is known is 1"));
    let error = Module { version: 3, sections: Vec::new() }.to_bytes().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::UnknownVersion { version: 3, first: 1, last: 2 });
}

#[test]
fn an_error_has_its_offset_and_its_path() {
    assert_eq!(failure(&with(8, 5)), "at byte 0x8: in section[0].Numbers[1]: unknown Number 5");
    assert_eq!(
        failure(&with(6, 1)),
        "at byte 0x8: in section[0].Numbers: 2 units are left over after the last operand"
    );
    assert_eq!(failure(&BYTES[..13]), "at byte 0xb: in section[1].Other: the input ends too early");
    assert_eq!(
        failure(&with(21, 9)),
        "at byte 0x15: in section[2].Code[0].code: it goes on past the size that is stated for it"
    );
    assert_eq!(
        failure(&with(24, 7)),
        "at byte 0x18: in section[2].Code[0].code: unknown opcode 7 (0x7)"
    );
    let astray = with(25, 1);
    assert_eq!(
        Module::from_bytes(&astray).unwrap().verify().unwrap_err().to_string(),
        "in section[2].Code[0].entry: the position 0x1 is inside the instruction at 0x0"
    );
}

#[test]
fn a_listing_that_would_give_other_bytes_is_an_error() {
    let error = failure(b"MD\x01\x09\x81\0a");
    assert!(
        error.starts_with("at byte 0x4: this is stored in another way than it would be written"),
        "{error}"
    );
}

#[test]
fn mistakes_in_directives_have_their_lines() {
    assert_eq!(mistakes(Module::assemble("")), ["1:1: `.version` is missing"]);
    assert_eq!(
        mistakes(Module::assemble(
            ".version 1\n.version 1\n.sektion\nEnd\n.section Code([\n({}, x)\n])"
        )),
        [
            "2:1: `.version` is given twice",
            "3:1: unknown directive `sektion`; did you mean `section`?",
            "4:1: expected a directive, such as `.version`, found `End`",
            "6:6: unknown label `x`",
        ]
    );
    assert_eq!(
        mistakes(Module::assemble(".version 1\n.section Numbers([])\n.section Other(1, b\"\")")),
        ["3:1: in section[1]: 1 is known, so it cannot be written as unknown"]
    );
}

#[test]
fn a_file_of_bytes_can_hold_code_of_words() {
    #[derive(Instruction)]
    #[op(format = Words16<BigEndian>)]
    enum Word {
        Nop,
        Goto(Abs<u16>),
    }

    #[derive(Operand)]
    #[op(magic = b"W")]
    struct Image<'a> {
        #[op(within = text)]
        entry: Abs<u8>,
        #[op(size = u8)]
        boot: Body<'a, Word>,
        #[op(size = u8)]
        text: Body<'a, Word>,
    }

    let text = ".entry T0\n\nboot:\n    Nop\n\ntext:\n    Nop\nT0:\n    Goto T0\n";
    let bytes = b"W\x01\x02\0\0\x06\0\0\0\x01\0\x01";
    assert_eq!(Image::assemble(text).unwrap(), bytes);
    assert_eq!(Image::disassemble(bytes).unwrap(), text);
    assert_eq!(Image::disassemble(b"W\0\0\x04\0\0\0\x09").unwrap_err().offset(), Some(6));
    assert!(
        Image::from_bytes(b"W\0\0\0!")
            .err()
            .unwrap()
            .to_string()
            .ends_with("goes on after its end")
    );
}

#[test]
fn any_damaged_file_is_refused_or_comes_back_through_its_listing() {
    let mut listed = 0;
    for bytes in (0..BYTES.len()).flat_map(|place| (0..=255).map(move |byte| with(place, byte))) {
        let _ = Module::from_bytes(&bytes).map(|module| module.verify());
        if let Ok(text) = Module::disassemble(&bytes) {
            assert_eq!(Module::assemble(&text).unwrap(), bytes, "{text}");
            listed += 1;
        }
    }
    assert!(listed > 2000, "{listed}");
}
