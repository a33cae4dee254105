//! Listings and the assembler: exact texts, exact bytes, and each kind of mistake.

use opcodec::text::{Cursor, Listing, Parser, Printer, assemble};
use opcodec::{
    Abs, Bits, Bytes, Fixed, Instruction, List, Operand, Rel, Sleb, Str, Tagged, Uleb, Version,
    testing,
};

#[derive(Debug, Clone, Copy, PartialEq, Operand)]
#[op(prefix = "r")]
struct Reg(u8);

#[derive(Debug, Clone, Copy, PartialEq, Operand)]
enum Rounding {
    Nearest,
    Places(u8),
}

#[derive(Debug, Clone, Copy, PartialEq, Operand)]
#[op(mask = u8)]
struct Access {
    volatile: bool,
    aligned: Option<u8>,
}

#[derive(Debug, Clone, Copy, PartialEq, Operand)]
enum Source {
    #[op(text = "{0}")]
    Register(Reg),
    #[op(text = "#{0}")]
    Immediate(i8),
    #[op(text = "[{base} + {offset}]")]
    Memory { base: Reg, offset: u8 },
}

#[derive(Debug, Clone, PartialEq, Instruction)]
#[op(format = Bytes)]
enum Op<'a> {
    #[op(alias = "ret")]
    Return,
    Const {
        dst: Reg,
        #[op(with = Sleb)]
        value: i64,
    },
    JumpIf {
        test: Reg,
        target: Rel<i8>,
    },
    Switch(#[op(count = u8)] List<'a, Abs<u8>>),
    Print(Str<'a>),
    #[op(name = "f32.round")]
    Round(Rounding, f32),
    #[op(name = "lw", text = "{dst}, {offset}({base})")]
    Load {
        dst: Reg,
        base: Reg,
        offset: i8,
    },
    Store(Access, Source),
    Data(#[op(hex)] u16, #[op(quoted, count = u8, with = Uleb)] List<'a, u32>),
    Far(#[op(with = Sleb)] Rel<i32>),
}

const TEXT: &str = r#"L0:
    Const r1, -2
    JumpIf r1, L1
    Switch [L0, L1, L0+1]
    Print "a\"\n\xff;"
    f32.round Places(2), 0.5
    lw r1, -4(r2)
    Store volatile|aligned(8), [r3 + 4]
    Store None, #-1
    Data 0xbeef, "hi\{300}"
L1:
    Return
"#;

const CODE: &[u8] = b"\x01\x01\x7e\x02\x01\x2e\x03\x03\x00\x31\x01\x04a\"\n\xff;\0\
    \x05\x01\x02\0\0\0\x3f\x06\x01\x02\xfc\x07\x03\x08\x02\x03\x04\x07\0\x01\xff\
    \x08\xef\xbe\x03hi\xac\x02";

fn code() -> Vec<u8> {
    let mut code = [CODE, &[0]].concat();
    (code[5], code[9]) = (CODE.len() as u8 - 3, CODE.len() as u8);
    code
}

fn mistakes(text: impl AsRef<[u8]>) -> Vec<String> {
    let mistakes = Op::assemble(text).unwrap_err();
    mistakes.iter().map(|each| format!("{}:{}: {}", each.line, each.column, each.message)).collect()
}

#[test]
fn a_listing_and_its_code_give_each_other() {
    assert_eq!(Op::disassemble(&code()).unwrap(), TEXT);
    assert_eq!(Op::assemble(TEXT).unwrap(), code());
    assert_eq!(Op::assemble(TEXT.replace("L0+1", "@1")).unwrap(), code());
    let verbose = Listing::new().offsets(true).units(true).field_names(true);
    let text = verbose.list::<Op>(&code()).unwrap();
    assert!(
        text.contains("    Const dst: r1, value: -2            ; 0x0000: 01 01 7e\n"),
        "{text}"
    );
    assert_eq!(Op::assemble(text).unwrap(), code());
}

#[test]
fn the_way_a_file_is_saved_changes_nothing() {
    for text in [
        TEXT.replace('\n', "\r\n"),
        TEXT.replace('\n', "\r"),
        format!("\u{feff}{TEXT}"),
        TEXT.replace(' ', "\t"),
        TEXT.replace('\n', "  ; a \"comment\n\n"),
        TEXT.trim_end().to_owned(),
    ] {
        assert_eq!(Op::assemble(&text).unwrap(), code(), "{text:?}");
    }
    assert_eq!(Op::assemble(b"Print \"\r\xfe\"").unwrap(), b"\x04\r\xfe\0");
    assert_eq!(Op::assemble("").unwrap(), b"");
    assert_eq!(mistakes(b"\xff\xfer\0e\0t\0"), ["1:1: the text is UTF-16; save it as UTF-8"]);
}

#[test]
fn mistakes_come_together_with_their_places() {
    let text = "Cnst r1, 2\r\nConst r300, 2\nConst r1\ntop: ret 5\ntop:\nJumpIf r0, tpo\n\
                f32.round Nearst, 1\nPrint \"abc\nStore volatil, r1";
    assert_eq!(
        mistakes(text),
        [
            "1:1: unknown instruction `Cnst`; did you mean `Const`?",
            "2:8: 300 does not fit in 8 bits",
            "3:9: the operand `value` is missing",
            "4:10: expected the end of the line, found `5`",
            "5:1: the label `top` is already defined",
            "6:12: unknown label `tpo`; did you mean `top`?",
            "7:11: unknown Rounding `Nearst`; did you mean `Nearest`?",
            "8:7: the string does not end on its line",
            "9:7: unknown Access `volatil`; did you mean `volatile`?",
        ]
    );
    assert_eq!(mistakes("?\n".repeat(1000)).len(), 20);
}

#[test]
fn a_mistake_shows_its_line_and_cannot_drive_a_terminal() {
    let shown = Op::assemble("ret\n\tPrint 12 ; \x1b[2J").unwrap_err().to_string();
    let expected = "line 2, column 8: expected a string in quotes, found `12`
 2 |     Print 12 ; \\u{1b}[2J
   |           ^^";
    assert_eq!(shown, expected);
}

#[test]
fn the_mark_allows_for_wide_characters() {
    let shown = Op::assemble("Print \"日本\" x").unwrap_err().to_string();
    assert!(shown.ends_with("\n 1 | Print \"日本\" x\n   |              ^"), "{shown}");
}

#[test]
fn what_only_encoding_finds_is_placed_at_its_operand() {
    let far = format!("JumpIf r0, end\n{}end:", "ret\n".repeat(200));
    assert!(mistakes(far)[0].starts_with("1:12: "));
    let places: Vec<_> = mistakes("ret\nPrint \"a\\0\"\nPrint   \"\\0\"");
    assert!(places[0].starts_with("2:7: ") && places[1].starts_with("3:9: "), "{places:?}");
}

#[test]
fn a_branch_grows_with_its_distance() {
    let code = Op::assemble(format!("Far end\n{}end:", "ret\n".repeat(62))).unwrap();
    assert_eq!(code[..4], [9, 0xc1, 0, 0]);
}

#[test]
fn a_name_means_the_variant_of_the_version() {
    #[derive(Instruction)]
    #[op(format = Bytes, context = Version)]
    enum Op {
        #[op(name = "push", versions = ..2)]
        Narrow(u8),
        #[op(name = "push", versions = 2..)]
        Wide(u16),
    }

    let code = |version| assemble::<Op>(b"push 7", || Version(version), &mut ()).unwrap().bytes;
    assert_eq!([code(1), code(2)], [vec![0, 7], vec![0, 7, 0]]);
}

#[test]
fn definitions_stand_before_the_equals_sign() {
    #[derive(Debug, PartialEq, Instruction)]
    #[op(format = Tagged<Bits, Fixed<2>>, syntax = Assignment)]
    enum Op<'a> {
        Divide(Reg, #[op(def)] Reg, #[op(def)] Reg, Source),
        Call(#[op(def, count = u8)] List<'a, Reg>, Str<'a>, Access),
        Check(bool, #[op(when = _0, def)] Option<Reg>, Rounding),
    }

    let (divide, mut text) =
        (Op::Divide(Reg(1), Reg(2), Reg(3), Source::Immediate(4)), String::new());
    Printer::default().print(&divide, &mut (), &mut text);
    assert_eq!(text, "r2 r3 = Divide r1 #4");
    assert_eq!(Parser::new().parse::<Op>(&mut Cursor::new(text.as_bytes()), &mut ()), Ok(divide));
    assert_eq!(testing::check::<Op>().missed, [""; 0]);
}

#[test]
fn random_programs_keep_every_rule() {
    let coverage = testing::check::<Op>();
    assert!(coverage.missed.is_empty() && coverage.instructions > 2000, "{coverage:?}");
}

#[test]
fn damaged_text_is_refused_or_gives_code_that_lists() {
    let (mut random, mut accepted) = (fastrand::Rng::with_seed(5), 0);
    for _ in 0..5000 {
        let mut text = TEXT.as_bytes().to_vec();
        let [to, from] = [(); 2].map(|()| random.usize(..text.len()));
        text[to] = if random.bool() { text[from] } else { random.u8(..) };
        match Op::assemble(&text) {
            Ok(code) => {
                assert_eq!(Op::assemble(Op::disassemble(&code).unwrap()).unwrap(), code);
                accepted += 1;
            }
            Err(mistakes) => assert!(mistakes.to_string().starts_with("line ")),
        }
    }
    assert!((100..2500).contains(&accepted), "{accepted}");
}

#[test]
fn a_template_can_leave_out_an_absent_operand() {
    #[derive(Operand)]
    #[op(text = "r{register}{shift? lsl }")]
    struct Shifted {
        register: u8,
        #[op(when = register > 7)]
        shift: Option<u8>,
    }

    #[derive(Instruction)]
    #[op(format = Bytes)]
    struct Add(Shifted, Shifted);

    let (code, text) = ([0, 1, 8, 2, 0, 9, 3, 4], "    Add r1, r8 lsl 2\n    Add r9 lsl 3, r4\n");
    assert_eq!(Add::disassemble(&code).unwrap(), text);
    assert_eq!(Add::assemble(text).unwrap(), code);
}

#[test]
fn fields_that_a_template_joins_stay_apart() {
    #[derive(Debug, Instruction)]
    #[op(format = Bytes, text = "{wide}{high}{low}px")]
    struct Move {
        wide: bool,
        #[op(when = wide)]
        high: Option<u8>,
        low: i8,
    }

    for (code, text) in [(&[0, 0, 7][..], "false _ 7 px"), (&[0, 1, 2, 0xff], "true 2-1 px")] {
        let listing = Move::disassemble(code).unwrap();
        assert_eq!(listing, format!("    Move {text}\n"));
        assert_eq!(Move::assemble(&listing).unwrap(), code);
    }
    let error = Move::assemble("Move false _ 200 px").unwrap_err().to_string();
    assert!(error.contains("200 does not fit in 8 signed bits"), "{error}");
}
