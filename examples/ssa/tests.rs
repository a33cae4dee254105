use opcodec::graph::Graph;
use opcodec::reference::Reference;
use opcodec::{ErrorKind, File, Version};

use crate::ir::{Module, Op};
use crate::passes::optimize;

const SOURCE: &str = include_str!("../data/sum.ssa");

fn listing(bytes: &[u8]) -> String {
    Module::disassemble(bytes).unwrap()
}

fn in_version(bytes: &[u8], version: u8) -> Result<Vec<u8>, opcodec::FileError> {
    Module { version, ..Module::from_bytes(bytes)? }.to_bytes()
}

fn problems(source: &str) -> String {
    let bytes = Module::assemble(source).unwrap();
    Module::from_bytes(&bytes).unwrap().verify().unwrap_err().to_string()
}

#[test]
fn a_file_verifies_and_comes_back_through_its_listing() {
    let bytes = Module::assemble(SOURCE).unwrap();
    Module::from_bytes(&bytes).unwrap().verify().unwrap();
    assert_eq!(Module::assemble(listing(&bytes)).unwrap(), bytes);
    let saved_on_windows =
        format!("\u{feff}{}", SOURCE.replace('\n', "\r\n").replace("    ", "\t"));
    assert_eq!(Module::assemble(saved_on_windows).unwrap(), bytes);
}

#[test]
fn the_passes_fold_and_remove_and_keep_the_locations() {
    let optimized = optimize(&Module::assemble(SOURCE).unwrap()).unwrap();
    Module::from_bytes(&optimized).unwrap().verify().unwrap();
    let expected = include_str!("../data/sum.optimized.ssa");
    assert!(listing(&optimized).lines().eq(expected.lines()), "{}", listing(&optimized));
}

#[test]
fn a_sum_that_would_stop_the_program_is_not_folded() {
    let sum = |overflow| {
        let source = format!(
            ".version 2\n.function \"f\" -> i8 {{\n%a = const i8 100\n%b = add %a %a {overflow}\nreturn %b }}"
        );
        listing(&optimize(&Module::assemble(source).unwrap()).unwrap())
    };
    assert!(sum("traps").contains("%1 = add %0 %0 traps"));
    assert!(sum("wraps").contains("%1 = const i8 -56"));
}

#[test]
fn the_released_versions_stay_as_they_are() {
    Reference::of_file::<Module>().released(2).assert_locked("data/ssa.lock");
}

#[test]
fn a_file_of_version_1_migrates() {
    let old = include_bytes!("../data/sum.v1.bin");
    let new = in_version(old, 2).unwrap();
    let columnless =
        SOURCE.replace(":5", ":1").replace(":9", ":1").replace(":3", ":1").replace(":7", ":1");
    assert_eq!(new, Module::assemble(columnless).unwrap());
    assert_eq!(in_version(&new, 1).unwrap(), old);
}

#[test]
fn version_1_refuses_what_it_cannot_hold() {
    let error = in_version(&Module::assemble(SOURCE).unwrap(), 1).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::NotDefault { version: 1 });
    assert_eq!(error.path(), "function[0].code.loc[0].column");
}

#[test]
fn the_verifier_knows_definitions_scopes_and_tables() {
    let function = |lines: &str| {
        problems(&format!(".version 2\n.function \"f\" -> i8 {{\n%0 = const i8 1\n{lines}\n}}"))
    };
    let place = "at byte 0x13: in function[0].code.body:";
    assert_eq!(function("return %7"), format!("{place} return: %7 is not defined"));
    assert_eq!(
        function("%0 = const i8 2\nreturn %0"),
        format!("{place} const: %0 is defined twice")
    );
    assert_eq!(function("jump ^3[]"), format!("{place} jump: no instruction defines Block 3"));
    assert_eq!(
        function("print s9 %0\nreturn %0"),
        format!("{place} print: s9 is not in the table `string`, whose length is 1")
    );
    let escaping = function("%1 = if %0 { %2 = const i8 2\nyield %2 } { yield %0 }\nreturn %2");
    assert!(escaping.ends_with("return: %2 is out of scope"), "{escaping}");
}

#[test]
fn each_function_and_region_has_a_graph() {
    let bytes = Module::assemble(SOURCE).unwrap();
    let graphs = Graph::of_file(&Module::from_bytes(&bytes).unwrap()).unwrap();
    let sizes: Vec<_> =
        graphs.iter().map(|it| (it.name.split('@').next().unwrap(), it.blocks.len())).collect();
    assert_eq!(sizes, [("main", 1), ("sum", 4), ("sum", 1), ("sum", 1)]);
    assert_eq!(graphs[1].blocks[1].edges.len(), 2);
}

#[test]
fn a_damaged_file_is_refused_or_comes_back() {
    let (bytes, mut random) = (Module::assemble(SOURCE).unwrap(), fastrand::Rng::with_seed(1));
    assert!((0..bytes.len()).all(|length| Module::from_bytes(&bytes[..length]).is_err()));
    let mut listed = 0;
    for _ in 0..600 {
        let mut damaged = bytes.clone();
        let byte = if random.bool() { random.u8(..16) } else { random.u8(..) };
        damaged[random.usize(..bytes.len())] = byte;
        let Ok(module) = Module::from_bytes(&damaged) else { continue };
        if module.verify().is_ok() {
            optimize(&damaged).unwrap();
        }
        if let Ok(text) = Module::disassemble(&damaged) {
            assert_eq!(Module::assemble(&text).as_ref(), Ok(&damaged), "{text}");
            listed += 1;
        }
    }
    assert!(listed > 100, "{listed}");
}

#[test]
fn any_bytes_list_and_assemble_back() {
    for version in [1, 2] {
        opcodec::testing::check_in::<Op>(|| Version(version));
    }
}
