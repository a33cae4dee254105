//! The lines of a file's listing: their order, their labels, and what a dialect adds to them.

use opcodec::schema::Field;
use opcodec::text::{Cursor, Dialect, Listing, Mistake, assemble_file};
use opcodec::{Abs, Body, Bytes, File, Instruction, Operand, Table};

use super::mistakes;

#[derive(Operand)]
#[op(magic = b"I")]
struct Image<'a> {
    #[op(file_version = 1..=1)]
    version: u8,
    #[op(name = "export", count = u8, within = main)]
    exports: Vec<Export>,
    #[op(name = "name", count = u8)]
    names: Table<Name, &'a str>,
    #[op(name = "number", count = u8)]
    numbers: Table<Number, u8>,
    #[op(size = u8)]
    boot: Body<'a, Op>,
    #[op(size = u8)]
    main: Body<'a, Op>,
}

#[derive(Operand)]
struct Export {
    name: Name,
    at: Abs<u8>,
}

#[derive(Operand)]
struct Name(u8);

#[derive(Operand)]
#[op(prefix = "k")]
struct Number(u8);

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    Nop,
    Goto(Abs<u8>),
    Say(Name),
    Push(Number),
}

fn assembled(lines: &str) -> Vec<u8> {
    Image::assemble(format!(".version 1\n{lines}")).unwrap()
}

fn refused(lines: &str) -> Vec<String> {
    mistakes(Image::assemble(format!(".version 1\n{lines}")))
}

#[test]
fn a_side_table_follows_the_tables_and_an_index_that_can_show_is_in_a_comment() {
    let text = r#".version 1
.name "run"
.name "run" ; 1
.number 7 ; k0
.export name: "run", at: M0

boot:
    Say 1

main:
M0:
    Push 7
"#;
    let bytes = b"I\x01\x01\0\0\x02run\0run\0\x01\x07\x02\x02\x01\x02\x03\0";
    assert_eq!(Image::disassemble(bytes).unwrap(), text);
    assert_eq!(Image::assemble(text).unwrap(), bytes);
    assert_eq!(Image::assemble(text.replace("Push 7", "Push k 0")).unwrap(), bytes);
}

/// Numbers start at `k10` and exports at 1, and `dozen` is 12.
struct Dozens;

impl Dialect for Dozens {
    fn first_index(&self, list: &Field) -> Option<u64> {
        [("number", 10), ("export", 1)].iter().find(|it| it.0 == list.name).map(|it| it.1)
    }

    fn print_entry(&mut self, table: &Field, text: &mut String) {
        if table.name == "number" && text == "12" {
            *text = "dozen".into();
        }
    }

    fn parse_entry(&mut self, _: &Field, cursor: &mut Cursor) -> Result<Option<String>, Mistake> {
        Ok(cursor.eat("dozen").then(|| "12".into()))
    }
}

#[test]
fn a_dialect_numbers_lists_and_shortens_entries() {
    let source = b".version 1\n.number dozen\n.export 0, 0\nPush 12\nPush 5\nPush dozen";
    let bytes = assemble_file::<Image>(source, &mut Dozens).unwrap().bytes;
    assert!(bytes.ends_with(&[2, 12, 5, 6, 3, 10, 3, 11, 3, 10, 0]));

    let (style, mut text) = (Listing::new().label(2, "second"), String::new());
    style.write_file::<Image>(&bytes, &mut Dozens, &mut text).unwrap();
    assert_eq!(
        text,
        ".version 1\n.number dozen ; k10\n.number 5 ; k11\n.export name: 0, at: M0 ; 1\n\n\
         boot:\n    Push dozen\nsecond:\n    Push 5\n    Push dozen\n\nmain:\nM0:\n"
    );
    let graphs = style.file_graphs(&Image::from_bytes(&bytes).unwrap(), &mut Dozens).unwrap();
    let block = &graphs[0].blocks[1];
    assert_eq!(block.name, "second");
    assert_eq!(block.lines, ["Push 5", "Push dozen"]);
}

#[test]
fn a_label_can_stand_before_a_directive_or_the_name_of_a_body() {
    let bytes = assembled(".name \"a\"\nGoto 2\nmain:\nGoto 0");
    assert_eq!(assembled("Goto x\nx: .name \"a\"\nmain: Goto x"), bytes);
    assert_eq!(assembled(".name \"a\"\nGoto x\nx: main: Goto x"), bytes);
    assert_eq!(
        assembled("Goto x\nx: main: Nop\nx: Goto x"),
        assembled("Goto 2\nmain: Nop\nGoto 1")
    );
    assert_eq!(
        refused("x: Nop\nmain: Goto x"),
        ["3:12: no label `x` follows `main:`; it is in `boot`"]
    );
}

#[test]
fn a_body_is_in_one_piece() {
    assert_eq!(assembled("main: Nop\nboot: Goto boot"), assembled("Goto 0\nmain: Nop"));
    assert_eq!(assembled("Nop\nmain: Nop\nboot: Goto boot"), assembled("Nop\nmain: Nop\nGoto 1"));
    assert_eq!(refused("boot: Nop\nmain:\nboot:"), ["4:1: the label `boot` is already defined"]);
}

#[test]
fn a_unit_of_a_body_leads_to_its_line() {
    let assembled = assemble_file::<Image>(b".version 1\n.units 0, 0\nNop", &mut ()).unwrap();
    let offsets = [0, 1, 2, 3].map(|position| assembled.text_offset("boot", position));
    assert_eq!(offsets, [Some(11), Some(11), Some(23), None]);
}

#[test]
fn a_mistake_outside_the_code_has_its_place() {
    assert_eq!(
        mistakes(Image::assemble(".version 2\n.novelty")),
        ["1:10: the file has version 2, and the newest that is known is 1"]
    );
    assert_eq!(mistakes(Image::assemble("\n.number 1\nNop")), ["2:1: `.version` is missing"]);
    assert_eq!(refused(".export 0, run\nmain:\nrun Nop"), ["4:1: unknown instruction `run`"]);
    let message = "an operand's type cannot hold its value: a string is not UTF-8, say";
    assert_eq!(refused(".name \"a\" ; \"\\xff\"\n.name \"\\xff\""), [format!("3:7: {message}")]);
    assert_eq!(refused("Say \"a\"\nSay \"b\\xff\""), [format!("3:5: {message}")]);
}
