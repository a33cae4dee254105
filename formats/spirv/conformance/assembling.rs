//! Texts, word for word as `spirv-as` assembles them.

use opcodec_spirv::text::Environment;
use opcodec_spirv::{Module, opcodec::Instruction};
use opcodec_tests::corpus;

use crate::grammar::{items, load};
use crate::modules::all_modules;
use crate::oracle::{PRESERVE, assemble, assert_same_module, defeats_spirv_as, list, theirs};

/// Each text's name, environment and bytes.
pub(crate) fn texts() -> Vec<(String, String, Vec<u8>)> {
    let rows = corpus::manifest("spirv/MANIFEST.tsv").into_iter();
    let texts: Vec<_> = rows
        .filter(|row| !row["path"].starts_with("corpus/"))
        .map(|row| {
            let text = corpus::read(&corpus::path("spirv").join(&row["path"]));
            (row["path"].clone(), row["target_env"].clone(), text)
        })
        .collect();
    assert_eq!(texts.len(), 678);
    texts
}

#[test]
fn every_text_with_each_flag() {
    let mut too_old = 0;
    for (name, target, text) in texts() {
        assert!(opcodec_spirv::text::Assembler::is_listing(&text), "{name}");
        too_old += usize::from(assert_same_module(&name, &[], &text).is_none());
        for flags in [&["--target-env", &target][..], &["--target-env", &target, PRESERVE]] {
            assert!(assert_same_module(&name, flags, &text).is_some(), "{name}");
        }
    }
    assert_eq!(too_old, 5);
}

#[test]
fn every_modules_listing() {
    let mut unjudged = 0;
    for path in all_modules() {
        let (name, bytes) = (path.display().to_string(), corpus::read(&path));
        let flags = ["--target-env", "spv1.6", PRESERVE];
        let again =
            assemble(&flags, &list(&["--raw-id", "--comment", "--offsets"], &bytes)).unwrap();
        let big_endian = Module::new(&bytes).unwrap().header().big_endian;
        let read = if big_endian { u32::from_be_bytes } else { u32::from_le_bytes };
        let words = bytes[20..].as_chunks().0.iter().flat_map(|word| read(*word).to_le_bytes());
        assert!(words.eq(again[20..].iter().copied()), "{name}");

        let text = list(&[], &bytes);
        if defeats_spirv_as(&text) && theirs("spirv-as", &[], &text).is_err() {
            unjudged += 1;
        } else {
            assert!(assert_same_module(&name, &flags[..2], &text).is_some(), "{name}");
        }
    }
    assert_eq!(unjudged, 2);
}

#[test]
fn every_environment() {
    let help = theirs("spirv-as", &["--help"], b"").unwrap();
    let help = String::from_utf8(help).unwrap();
    let listed = help.split_once("--target-env").unwrap().1.matches('|').count() + 1;
    assert_eq!(Environment::ALL.len(), listed);
    for Environment { name, .. } in Environment::ALL {
        assert!(assert_same_module(name, &["--target-env", name], b"OpNop").is_some());
    }
}

#[test]
fn every_opcode_and_alias_in_the_first_version() {
    let (core, flags) = (load("spirv.core"), ["--target-env", "spv1.0"]);
    let (mut taken, mut refused) = (String::new(), 0);
    for instruction in items(&core, "instructions") {
        let operands = items(instruction, "operands");
        let has_result = operands.iter().any(|operand| operand["kind"] == "IdResult");
        let names = items(instruction, "aliases").iter().chain([&instruction["opname"]]);
        for name in names.map(|name| name.as_str().unwrap()) {
            let variants = opcodec_spirv::Op::SCHEMA.variants;
            assert!(variants.iter().any(|each| each.name == name || each.aliases.contains(&name)));
            let result = if has_result { format!("%{name} = ") } else { String::new() };
            let words = match name {
                "OpExtInstImport" => r#""OpenCL.std""#,
                "OpTypeInt" => "32 0",
                _ if operands.len() == usize::from(has_result) => "",
                _ => "!32",
            };
            let line = format!("{result}{name} {words}\n");
            if assemble(&flags, line.as_bytes()).is_ok() {
                taken += &line;
            } else {
                assert!(assert_same_module(name, &flags, line.as_bytes()).is_none());
                refused += 1;
            }
        }
    }
    assert!(assert_same_module("all", &flags, taken.as_bytes()).is_some());
    assert_eq!((taken.lines().count(), refused), (871 + 53 - 5, 5));
}

#[test]
fn odd_and_wrong_texts() {
    let cases = include_str!("texts.txt").split("\n\n").collect::<Vec<_>>();
    let taken = cases.iter().filter(|case| {
        assert_same_module(case, &[PRESERVE], case.as_bytes());
        assert_same_module(case, &[], case.as_bytes()).is_some()
    });
    assert_eq!(taken.count(), cases.iter().position(|case| case.starts_with("; Refused")).unwrap());
}
