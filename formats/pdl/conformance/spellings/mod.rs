//! Seeded spellings of attributes and types. MLIR judges which are valid, how each is printed, and
//! which are equal.

mod speller;

use std::collections::HashMap;
use std::process::Command;
use std::{env, fs};

use fastrand::Rng;
use opcodec_pdl::{Host, Ir};
use opcodec_tests::{corpus, tools};
use serde_json::Value;

use self::speller::{FLOATS, Speller};

const ALIASES: &str = "!pair = tuple<i32, f32>\n#seven = 7\n#here = loc(\"a\":1:2)\n";
const MATCH_EQUAL_PAIRS: &str = r#"module @patterns {
  pdl.pattern : benefit(1) {
    %both = attribute
    %op = operation "t.pair" {"left" = %both, "right" = %both}
    rewrite %op { erase %op }
  }
}"#;

fn op_with(spelling: &str) -> String {
    format!("{ALIASES}\"t.op\"() {{value = {spelling}, z}} : () -> ()\n")
}

/// What MLIR prints for each spelling, or nothing if it refuses that one.
fn printed_by_mlir(spellings: &[String]) -> Vec<Option<String>> {
    let file = tempfile::NamedTempFile::new().unwrap();
    let chunks: Vec<_> = spellings.iter().map(|spelling| op_with(spelling)).collect();
    fs::write(&file, chunks.join("// -----\n")).unwrap();
    let mut command = Command::new("mlir-opt-22");
    command.args(["--allow-unregistered-dialect", "--mlir-print-local-scope"]);
    command.args(["--split-input-file", "--mlir-disable-threading", "--output-split-marker=@@@"]);
    let output = command.arg(file.path()).output().expect("mlir-opt-22; see docs/testing.md");
    assert!(output.status.code().is_some(), "MLIR crashed on {:?}", file.keep().unwrap().1);
    let value = |chunk: &str| Some(chunk.split_once("{value = ")?.1.rsplit_once(", z}")?.0.into());
    let value = |chunk: &str| value(chunk).or(chunk.contains("{value, z}").then(|| "unit".into()));
    let printed: Vec<_> =
        String::from_utf8(output.stdout).unwrap().split("@@@").map(value).collect();
    assert_eq!(printed.len(), spellings.len());
    printed
}

/// Whether MLIR's interpreter finds each pair equal, and whether we do.
fn equal_for_mlir_and_us(pairs: &[(&str, &str)]) -> Vec<(bool, bool)> {
    let op = |(left, right): &(&str, &str)| {
        format!("\"t.pair\"() {{left = {left}, right = {right}}} : () -> ()\n")
    };
    let payload: String = pairs.iter().map(op).collect();
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, format!("{ALIASES}{MATCH_EQUAL_PAIRS}\nmodule @ir {{\n{payload}}}")).unwrap();
    let mut oracle = Command::new(corpus::path_from_env("OPCODEC_PDL_ORACLE"));
    let report: Value =
        serde_json::from_str(&tools::text(oracle.arg("match").arg(file.path()))).unwrap();
    let theirs = report["ops"].as_array().unwrap().iter().map(|op| !op["matches"][0].is_null());
    let mut ir = Ir::parse(&format!("{ALIASES}{payload}")).unwrap();
    let [left, right] = ["left", "right"].map(|key| ir.parse_name(key).unwrap());
    let ours = ir.walk().into_iter().map(|op| ir.attribute(op, left) == ir.attribute(op, right));
    let verdicts: Vec<_> = theirs.zip(ours).collect();
    assert_eq!(verdicts.len(), pairs.len());
    verdicts
}

fn printed_by_us(spelling: &str) -> Result<String, opcodec_pdl::Error> {
    let mut ir = Ir::parse(&op_with(spelling))?;
    let key = ir.parse_name("value")?;
    Ok(ir.attribute_text(ir.attribute(ir.walk()[0], key).unwrap()).into())
}

/// Holds us to MLIR on all `spellings`. Gives how many are refused, and how many pairs of different
/// spellings are equal.
fn agree(mut spellings: Vec<String>) -> (usize, usize) {
    spellings.sort();
    spellings.dedup();
    let (mut faults, mut valid) = (Vec::new(), Vec::new());
    for (spelling, theirs) in spellings.iter().zip(printed_by_mlir(&spellings)) {
        match (printed_by_us(spelling), theirs) {
            (Ok(ours), Some(theirs)) => valid.push((spelling.as_str(), ours, theirs)),
            (Ok(_), None) => faults.push(format!("MLIR refuses {spelling}")),
            (Err(error), Some(_)) => faults.push(format!("MLIR takes {spelling}: {error}")),
            (Err(_), None) => {}
        }
    }

    // Our text may differ from MLIR's only if that reads back as another value, or not at all.
    let differing: Vec<_> = valid.iter().filter(|(_, ours, theirs)| ours != theirs).collect();
    let theirs: Vec<_> = differing.iter().map(|(.., theirs)| theirs.clone()).collect();
    let reread = if theirs.is_empty() { Vec::new() } else { printed_by_mlir(&theirs) };
    let readable = differing.iter().zip(reread).filter(|(it, again)| {
        // MLIR renumbers these when it prints.
        again.is_some() && !it.0.contains("distinct")
    });
    let pairs: Vec<_> = readable.map(|((spelling, _, theirs), _)| (*spelling, &**theirs)).collect();
    for ((spelling, theirs), (is_equal, _)) in pairs.iter().zip(equal_for_mlir_and_us(&pairs)) {
        faults.extend(is_equal.then(|| format!("MLIR prints {spelling} as {theirs}")));
    }

    let pairs: Vec<_> = valid.iter().map(|(spelling, ours, _)| (*spelling, &**ours)).collect();
    for ((spelling, ours), verdicts) in pairs.iter().zip(equal_for_mlir_and_us(&pairs)) {
        faults.extend((verdicts != (true, true)).then(|| format!("{spelling} is not {ours}")));
    }

    // Each equals our text for it, so it remains to try those that MLIR prints alike.
    let (mut alike, mut pairs) = (HashMap::<&str, Vec<&str>>::new(), Vec::new());
    for (spelling, _, theirs) in &valid {
        let earlier = alike.entry(theirs).or_default();
        pairs.extend(earlier.iter().rev().take(3).map(|&other| (other, *spelling)));
        earlier.push(spelling);
    }
    let verdicts = equal_for_mlir_and_us(&pairs);
    for ((left, right), (theirs, ours)) in pairs.iter().zip(&verdicts) {
        faults.extend((theirs != ours).then(|| format!("{left} == {right} is {theirs} in MLIR")));
    }

    faults.sort_by_key(String::len);
    assert!(
        faults.is_empty(),
        "{} faults:\n{}",
        faults.len(),
        faults[..faults.len().min(25)].join("\n")
    );
    let refused = spellings.len() - valid.len();
    let equal = verdicts.iter().filter(|(is_equal, _)| *is_equal).count();
    println!(
        "{} spellings, {refused} refused; {equal} of {} pairs equal",
        spellings.len(),
        pairs.len()
    );
    (refused, equal)
}

/// Spells each of many values in three ways. `OPCODEC_PDL_SEEDS` scales their number.
fn seeded(spell: fn(&mut Speller) -> String) {
    let seeds: u64 = env::var("OPCODEC_PDL_SEEDS").map_or(100, |count| count.parse().unwrap());
    let spelling =
        |index: u64| spell(&mut Speller::new(Rng::with_seed(index / 3), Rng::with_seed(!index)));
    let (refused, equal) = agree((0..seeds * 18).map(spelling).collect());
    assert!(refused > 20 && equal > 100, "too few are refused, or too few are equal");
}

#[test]
fn numbers() {
    seeded(Speller::number);
}

#[test]
fn dense_and_sparse_elements() {
    seeded(Speller::elements);
}

#[test]
fn affine_maps_and_sets() {
    seeded(Speller::affine);
}

#[test]
fn locations() {
    seeded(Speller::location);
}

#[test]
fn types() {
    seeded(Speller::ty);
}

#[test]
fn attributes_of_all_kinds() {
    seeded(Speller::attribute);
}

/// Each type of at most eight bits, with all of its patterns and all ties between its values.
#[test]
fn small_floats_throughout() {
    let small = FLOATS.iter().filter(|(_, bits)| *bits <= 8);
    let spellings = small.flat_map(|&(ty, bits)| {
        let list = move |literals: Vec<String>| {
            format!("[{} : {ty}]", literals.join(&format!(" : {ty}, ")))
        };
        let patterns = list((0..1 << bits).map(|pattern| format!("{pattern:#X}")).collect());
        let binades = (-20..20).chain(-130..-124).chain(125..130).map(move |power| {
            let values = (64..128).map(|step| f64::from(step) * 2f64.powi(power - 6));
            list(values.map(|value| format!("{value:.60e}")).collect())
        });
        binades.chain([patterns])
    });
    assert_eq!(agree(spellings.collect()).0, 0);
}

#[test]
fn chosen_spellings() {
    let (refused, equal) = agree(include_str!("chosen.txt").lines().map(String::from).collect());
    assert!(refused > 40 && equal > 20);
}

#[test]
fn attributes_of_dialects() {
    let pairs = [
        ("#arith.fastmath<nnan, ninf>", "#arith.fastmath< ninf,nnan >"),
        ("#arith.fastmath<fast>", "#arith<fastmath<reassoc,nnan,ninf,nsz,arcp,contract,afn>>"),
        ("#arith.fastmath<nnan>", "#arith.fastmath<ninf>"),
        ("#arith.overflow<nsw, nuw>", "#arith.overflow<nuw, nsw, nuw>"),
        ("#arith.overflow<none>", "#arith.overflow<nsw>"),
        ("!pdl.range<value>", "!pdl<range< value >>"),
        ("#t.flags<a, b>", "#t.flags<a,b>"),
        ("#t.flags<a, b>", "#t<flags<a, b>>"),
    ];
    let verdicts = equal_for_mlir_and_us(&pairs);
    assert_eq!(verdicts, [true, true, false, true, false, true, false, true].map(|it| (it, it)));
}

#[test]
fn white_space_does_not_count_in_any_dialect_that_mlir_has() {
    let listed = tools::text(Command::new("mlir-opt-22").arg("--show-dialects"));
    let dialects = listed.trim().split_once(": ").unwrap().1.split(',');
    let mut ir = Ir::parse("").unwrap();
    for dialect in dialects.filter(|name| !name.starts_with("test") && *name != "builtin") {
        let tight = ir.parse_type(&format!("!{dialect}.a<1,2>")).unwrap();
        assert_eq!(ir.parse_type(&format!("!{dialect}.a<1, 2>")).unwrap(), tight, "{dialect}");
    }
}
