//! Tables, and names for numbers.

use opcodec::{Body, Bytes, File, Instruction, Operand, Table};

use super::mistakes;

#[derive(Operand)]
#[op(prefix = "k")]
struct Constant(u8);

#[derive(Operand)]
#[op(prefix = "t")]
struct TypeId(u8);

#[derive(Operand)]
#[op(prefix = "f")]
struct Callee(u8);

#[derive(Operand)]
#[op(prefix = "%")]
struct Register(#[op(use)] u8);

#[derive(Operand)]
enum Type {
    Int,
    #[op(text = "[{0}]")]
    Array(TypeId),
    #[op(text = "[{0} => {1}]")]
    Map(TypeId, TypeId),
}

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op<'a> {
    Load(#[op(def)] Register, Constant),
    New(TypeId),
    Call(Callee, Register),
    Block(#[op(size = u8)] Body<'a, Op<'a>>),
}

/// Its constants are its own, and are numbered from 1.
#[derive(Operand)]
struct Function<'a> {
    #[op(key)]
    name: &'a str,
    #[op(count = u8)]
    constants: Table<Constant, i8, 1>,
    #[op(size = u8)]
    code: Body<'a, Op<'a>>,
}

#[derive(Operand)]
#[op(magic = b"T")]
struct Module<'a> {
    #[op(name = "type", count = u8)]
    types: Table<TypeId, Type>,
    #[op(name = "function", count = u8)]
    functions: Table<Callee, Function<'a>>,
}

/// The listing of what `text` assembles to, which must assemble to the same.
#[track_caller]
fn listed(text: &str) -> String {
    let bytes = Module::assemble(text).unwrap();
    let listing = Module::disassemble(&bytes).unwrap();
    assert_eq!(Module::assemble(&listing).unwrap(), bytes, "{listing}");
    listing
}

fn code_of(lines: &str) -> Vec<String> {
    let listing = listed(&format!(".function \"f\", [], {{\n{lines}\n}}"));
    listing.lines().filter_map(|line| Some(line.strip_prefix("    ")?.trim().to_owned())).collect()
}

#[test]
fn entries_are_interned_in_their_own_scope_and_keys_can_come_later() {
    let text = r#"
        .function "a", [5], {
            Load %0, -7
            Load %0, 5
            New [[Int] => Int]
            Call "b", %0
        }
        .function "b", [], { Load %0, -7 }"#;
    let listing = r#".type Int ; t0
.type [Int] ; t1
.type [[Int] => Int] ; t2

.function name: "a", constants: [5, -7], code: {
    Load %0, -7
    Load %0, 5
    New [[Int] => Int]
    Call "b", %0
} ; f0

.function name: "b", constants: [-7], code: {
    Load %0, -7
} ; f1
"#;
    assert_eq!(listed(text), listing);
    let bytes = Module::assemble(text).unwrap();
    assert!(bytes.ends_with(b"b\0\x01\xf9\x03\0\0\x01"));
    Module::from_bytes(&bytes).unwrap().verify().unwrap();
}

#[test]
fn an_entry_that_its_text_would_not_give_is_listed_by_number() {
    let text = ".type [t1]\n.type [t1]\n.function \"f\", [], { New t1 }\n.function \"f\", [], { Call f1, %0 }";
    let listing = listed(text);
    for line in [".type [t1] ; t0\n", "New t1\n", "Call f1, %0\n"] {
        assert!(listing.contains(line), "{listing}");
    }
}

#[test]
fn entries_made_of_entries_do_not_blow_up() {
    let doubling: String =
        (0..200).map(|index| format!(".type [t{index} => t{index}]\n")).collect();
    assert!(listed(&format!(".type Int\n{doubling}")).len() < 300_000);
}

#[test]
fn a_form_that_is_tried_in_vain_interns_nothing() {
    #[derive(Operand)]
    enum Source {
        #[op(text = "{0} twice")]
        Twice(Constant),
        #[op(text = "{0}")]
        Immediate(i8),
    }

    #[derive(Operand)]
    #[op(magic = b"")]
    struct Sum {
        #[op(count = u8)]
        constants: Table<Constant, i8>,
        term: Vec<Source>,
    }

    assert_eq!(Sum::assemble(".term 4\n.term 6 twice").unwrap(), [1, 6, 1, 4, 0, 0]);
}

#[test]
fn a_name_takes_a_number_that_the_function_leaves_free() {
    assert_eq!(
        code_of("Call f0, %b\nLoad %a, 1\nLoad %b, 1\nLoad %0, 1"),
        ["Call \"f\", %2", "Load %1, 1", "Load %2, 1", "Load %0, 1"]
    );
    assert_eq!(
        code_of("Block { Load %a, 1 }\nLoad %a, 1")[1],
        code_of("Block { Load %a, 1 }\nLoad %a, 1")[3]
    );
    assert_eq!(Op::assemble("Load %x, k1\nCall f0, %x").unwrap(), [0, 0, 1, 2, 0, 0]);
}

#[test]
fn what_names_nothing_is_a_mistake() {
    let text = ".function \"a\", [], {\nBlock { Load %sum, 1 }\nCall \"b\", %0\nCall f0, %sum\nLoad %one, 1\nCall f0, %ones\n}";
    assert_eq!(
        mistakes(Module::assemble(text)),
        [
            "3:6: no `function` has the key \"b\"",
            "4:10: unknown Register `sum`",
            "6:10: unknown Register `ones`; did you mean `one`?",
        ]
    );
    let full: String = (-128..128).map(|number| format!("Load %0, {number}\n")).collect();
    assert_eq!(
        mistakes(Module::assemble(format!(".function \"a\", [], {{\n{full}}}"))),
        ["257:10: 256 does not fit in 8 bits"]
    );
}

#[test]
fn the_verifier_checks_each_index_against_the_table_of_its_scope() {
    let bytes = Module::assemble(
        ".type [t1]\n.function \"a\", [1, 2], {}\n.function \"b\", [1], { Load %0, k2 }",
    )
    .unwrap();
    assert_eq!(
        Module::from_bytes(&bytes).unwrap().verify().unwrap_err().to_string(),
        "in type[0].Array: t1 is not in the table `type`, whose length is 1\n\
         at byte 0x10: in function[1].code: Load: k2 is not in the table `constants`, whose length is 1"
    );
}

#[test]
fn listed_entries_keep_their_numbers_wherever_the_table_stands() {
    #[derive(Operand)]
    struct Closure<'a> {
        #[op(size = u8)]
        code: Body<'a, Op<'a>>,
        #[op(count = u8)]
        constants: Table<Constant, i8>,
    }

    #[derive(Operand)]
    #[op(magic = b"")]
    struct Chunk<'a> {
        main: Closure<'a>,
        #[op(name = "type", count = u8)]
        types: Table<TypeId, Type>,
    }

    let text =
        ".main code: {\nLoad %0, k0\nLoad %0, 9\nLoad %0, 6\nNew [[Int]]\n}, constants: [5, 6]
        .type [[Int]]\n.type Int";
    let bytes = Chunk::assemble(text).unwrap();
    assert_eq!(bytes, [11, 0, 0, 0, 0, 0, 2, 0, 0, 1, 1, 0, 3, 5, 6, 9, 3, 1, 2, 0, 1, 1]);
    let listing = Chunk::disassemble(&bytes).unwrap();
    assert!(
        listing.contains("Load %0, 5\n    Load %0, 9\n    Load %0, 6\n    New [t2]"),
        "{listing}"
    );
    assert_eq!(Chunk::assemble(&listing).unwrap(), bytes);

    let mut listed = 0;
    for (place, byte) in (0..bytes.len()).flat_map(|place| (0..8).map(move |byte| (place, byte))) {
        let mut changed = bytes.clone();
        changed[place] = byte;
        if let Ok(text) = Chunk::disassemble(&changed) {
            assert_eq!(Chunk::assemble(&text).unwrap(), changed, "{text}");
            listed += 1;
        }
    }
    assert!(listed > 80, "{listed}");
}
