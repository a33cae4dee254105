//! The reference, and the kept samples of what this release writes.
//!
//! Later releases must agree with `samples/1.*` and `samples/2.lock`. Never make those again.

use opcodec::reference::Reference;
use opcodec::{Bytes, Instruction, Operand};
use opcodec_tests::sample_set::{Machine, reference};
use serde_json::Value;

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
