//! `convert --to llvm-3.0`: what it says about hints and refusals, and the ways to go on.

use std::io::Write;
use std::process::{Command, Stdio};

use opcodec_module::{Attribute, AttributeKind, Module, Slot, Target, TypeId};

/// A file with one function, which has these string attributes and is `cold`.
fn file(triple: &str, keys: &[&str]) -> Vec<u8> {
    let mut module = Module::new();
    module.triple = triple.into();
    module.source_filename = Some("f.c".into());
    let ty = module.types.function(TypeId::VOID, &[]);
    let function = module.add_function("f", ty);
    let texts = keys.iter().map(|&key| Attribute::Text(key.into(), None));
    let all = texts.chain([Attribute::Flag(AttributeKind::Cold)]);
    module[function].attributes = module.attributes.add(all.map(|it| (Slot::FUNCTION, it)));
    module.write(Target::Llvm22).unwrap().bytes
}

/// The file, if there is one, and what is said about it.
fn convert(flags: &str, input: &[u8]) -> (Option<Vec<u8>>, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_opcodec"));
    command.args(["convert", "-", "-o", "-", "--to", "llvm-3.0"]).args(flags.split_whitespace());
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.success(), !output.stdout.is_empty());
    (output.status.success().then_some(output.stdout), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn hints_are_summed_up_in_one_line_or_listed_with_their_reasons() {
    let input = file("", &[]);
    let (old, summary) = convert("", &input);
    assert_eq!(summary, "dropped: 2 hints; --list-dropped gives the details\n");
    assert_eq!(
        convert("--list-dropped", &input).1,
        "dropped: attribute cold (1): advice on speed or size\n\
         dropped: source file name (1): a record of how the file was made\n"
    );
    assert_eq!(convert("", &old.unwrap()).1, "");
}

#[test]
fn each_refusal_has_a_line_and_can_be_allowed_by_its_name() {
    let input = file("", &["no-builtins", "invented"]);
    let (old, said) = convert("", &input);
    assert_eq!((old, said.lines().count()), (None, 2), "{said}");
    assert!(said.contains("-disable-simplify-libcalls, and convert with --allow-drop no-builtins"));
    assert!(said.ends_with("in @f: LLVM 3.0 has no attribute \"invented\"\n"), "{said}");

    let (old, said) = convert("--allow-drop no-builtins", &input);
    assert_eq!((old, said.lines().count()), (None, 1), "{said}");

    let (old, said) = convert("--allow-drop no-builtins --allow-drop invented", &input);
    assert!(old.is_some());
    assert!(
        said.starts_with("dropped: attribute \"invented\", attribute \"no-builtins\", 2 hints;")
    );
}

#[test]
fn android_takes_only_its_two_triples() {
    let triples = ["armv7-none-linux-gnueabi", "aarch64-none-linux-gnueabi"];
    for other in ["", "x86_64-unknown-linux-gnu", "armv7-unknown-linux-android21"] {
        let (old, said) = convert("--android-api 16", &file(other, &[]));
        assert!(old.is_none() && triples.iter().all(|triple| said.contains(triple)), "{said}");
    }
    for triple in triples {
        let mut wrapped = convert("--android-api 16", &file(triple, &[])).0.unwrap();
        let (compiler, level) = (32, 40);
        assert_eq!((wrapped[compiler], wrapped[compiler + 1], wrapped[level]), (0, 0, 3));
        (wrapped[compiler], wrapped[level]) = (77, 1);
        assert_eq!(convert("--android-api 16", &wrapped).0.unwrap(), wrapped);
    }
}

/// With work for each pair of parameters, this would take hours.
#[test]
fn many_parameters_with_attributes_are_no_burden() {
    const COUNT: u32 = 200_000;
    let mut module = Module::new();
    let pointer = module.types.pointer();
    let ty = module.types.function(TypeId::VOID, &vec![pointer; COUNT as usize]);
    let function = module.add_function("f", ty);
    let aligned = Attribute::Integer(AttributeKind::Alignment, 8);
    module[function].attributes =
        module.attributes.add((1..=COUNT).map(|slot| (Slot(slot), aligned.clone())));
    let dropped = module.write(Target::Llvm3_0).unwrap().dropped;
    assert_eq!(dropped.iter().collect::<Vec<_>>(), [("attribute align", COUNT.into())]);
}
