//! The reference, and the kept samples of what this release writes.
//!
//! Later releases must agree with `samples/1.*` and `samples/2.lock`. Never make those again.

use opcodec::command::{FileFormat, WholeFile};
use opcodec::reference::Reference;
use opcodec::{Abs, Body, Bytes, Instruction, KeptWidth, Operand, Table, Uleb, Version};
use opcodec_tests::sample_set::{Machine, reference};
use serde_json::{Value, json};

#[derive(Operand)]
#[op(magic = b"VM")]
pub(crate) struct Program<'a> {
    #[op(file_version = 1..=2)]
    version: u8,
    #[op(count = u8)]
    names: Table<Name, &'a str, 1>,
    #[op(size = Uleb)]
    code: Body<'a, Step<'a>, Version>,
    #[op(within = code)]
    entry: Abs<u8>,
}

#[derive(Operand)]
#[op(defined_once)]
struct Name(#[op(use, with = Uleb)] u32);

#[derive(Instruction)]
#[op(format = Bytes, context = Version)]
enum Step<'a> {
    Call(KeptWidth<Name>, #[op(versions = 2.., default = 1)] u8),
    Loop(#[op(size = u8)] Body<'a, Step<'a>, Version>),
}

/// Whether `new` says all that `old` does. It can have more keys.
fn extends(new: &Value, old: &Value) -> bool {
    match (new, old) {
        (Value::Object(new), Value::Object(old)) => {
            old.iter().all(|(key, old)| new.get(key).is_some_and(|new| extends(new, old)))
        }
        (Value::Array(new), Value::Array(old)) => {
            new.len() == old.len() && new.iter().zip(old).all(|(new, old)| extends(new, old))
        }
        _ => new == old,
    }
}

#[test]
fn the_first_lock_file_still_opens_and_agrees() {
    let kept = include_str!("samples/1.lock");
    assert_eq!(reference().update_lock(kept).unwrap(), reference().lock());
    let changed = kept.replace("Halt = 0", "Halt = 99");
    assert!(reference().update_lock(&changed).is_err());
}

#[test]
fn the_second_lock_file_still_opens_and_keeps_its_samples() {
    let kept = include_str!("samples/2.lock");
    let updated = reference().update_lock(kept).unwrap();
    assert!(kept.lines().all(|line| updated.contains(line)), "{updated}");
    assert!(reference().update_lock(&kept.replace("00 = Halt", "00 = Stop")).is_err());
}

#[test]
fn the_json_still_says_all_that_the_first_did() {
    let parse = |text: &str| serde_json::from_str::<Value>(text).unwrap();
    let (now, kept) = (parse(&reference().json()), include_str!("samples/1.json"));
    assert!(extends(&now, &parse(kept)), "{now:#}");
    assert!(!extends(&now, &parse(&kept.replace("\"def\"", "\"use\""))));
}

#[test]
fn the_first_listing_still_assembles_to_the_same_code() {
    let (kept, code) = (include_str!("samples/1.txt"), include_bytes!("samples/1.bin"));
    assert_eq!(Machine::assemble(kept).unwrap(), code);
    assert!(Machine::disassemble(code).unwrap().lines().eq(kept.lines()));
}

#[test]
fn the_page_is_as_reviewed() {
    let page = reference().markdown();
    assert!(page.lines().eq(include_str!("samples/page.md").lines()), "{page}");
}

#[test]
fn the_page_of_a_file_leads_to_its_bodies() {
    let page = Reference::of_file::<Program>().markdown();
    let lines = [
        "Layout: little-endian 8-bit units, magic \"VM\".",
        "- version: u8, the file's version from 1 to 2",
        "- names: list of string, after a count in 8 bits, a table indexed by Name from 1",
        "- code: body of [Step](#type-step), to the end, after a size in ULEB128",
        "- entry: u8, from the code's start, with places in code (target)",
        "Each number is defined once.",
        "| 0 | Call | width-keeping [Name](#type-name) (use)<br>u8, in versions 2.., else 1 |  |",
    ];
    assert!(lines.iter().all(|wanted| page.lines().any(|line| line == *wanted)), "{page}");
}

#[test]
fn the_json_of_a_file_has_its_links_and_versions() {
    let json: Value = serde_json::from_str(&Reference::of_file::<Program>().json()).unwrap();
    let name = json!({ "kind": "type", "name": "Name" });
    let wanted = json!({ "sets": ["Program"], "types": [
        { "class": "file", "magic": [86, 77], "variants": [{ "fields": [
            { "link": { "kind": "file_version", "first": 1, "last": 2 } },
            { "link": { "kind": "table", "index": "Name", "first": 1 } },
            { "type": { "kind": "body", "of": { "kind": "type", "name": "Step" } } },
            { "link": { "kind": "within", "body": "code" } },
        ] }] },
        { "name": "Name", "defined_once": true },
        { "name": "Step", "class": "set", "variants": [{ "fields": [
            { "role": "use", "type": { "kind": "kept_width", "of": name } },
            { "versions": { "first": 2, "last": null }, "default": "1" },
        ] }, {}] },
    ] });
    assert!(extends(&json, &wanted), "{json:#}");
}

#[test]
fn the_command_of_a_file_gives_a_lock_with_samples() {
    let lock = WholeFile::<Program>::new("vm").reference().lock();
    assert!(lock.contains("> in version-2: 56 4d 02 ") && lock.contains(" = Call("), "{lock}");
}

#[test]
fn types_of_one_name_are_told_apart_and_each_is_listed_once() {
    #[derive(Operand)]
    struct Pair<T>(T, T);

    #[derive(Instruction)]
    #[op(format = Bytes)]
    struct Op(Pair<u8>, Pair<u16>, Pair<u8>);

    let lock = Reference::of::<Op>().lock();
    assert!(lock.contains("0: @Pair\n    1: @Pair.2\n    2: @Pair\n"), "{lock}");
    assert_eq!(lock.matches("\ngroup ").count(), 2);
}
