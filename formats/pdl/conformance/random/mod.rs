//! Seeded random patterns and payloads, with the oracle as the judge.
//!
//! MLIR crashes or hangs on a wrong rewrite, so every pattern is right by construction: it replaces
//! its root with as many values as that has results, and only with ops of later names.

mod interp;
mod patterns;
mod payload;

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use fastrand::Rng;
use opcodec_tests::{corpus, tools};

use crate::compare::Case;

const NAMES: [&str; 5] = ["t.a", "t.b", "t.c", "t.d", "t.e"];
const TYPES: [&str; 3] = ["i32", "f32", "tensor<2x?xi8>"];
const KEYS: [&str; 2] = ["k", "m"];
/// Some are two spellings of one value.
const ATTRIBUTES: [&str; 8] =
    ["7", "0x7 : i64", "7 : i32", "2.5 : f32", "\"s\"", "[1, i32]", "unit", "true"];

fn pick<'a, T>(rng: &mut Rng, items: &'a [T]) -> &'a T {
    &items[rng.usize(..items.len())]
}

fn chance(rng: &mut Rng, percent: u32) -> bool {
    rng.u32(..100) < percent
}

/// The first of the types is the most common, so that patterns often match.
fn some_type(rng: &mut Rng) -> &'static str {
    if chance(rng, 60) { TYPES[0] } else { TYPES[rng.usize(..TYPES.len())] }
}

pub(crate) fn judged(file: &Path, source: &str) -> Case {
    let name = file.display().to_string();
    let oracle = |mode: &str| {
        let mut command = Command::new(corpus::path_from_env("OPCODEC_PDL_ORACLE"));
        command.arg(mode).arg(file);
        command
    };
    fs::write(file, source).unwrap();
    let input = tools::text(&mut oracle("lower"));
    fs::write(file, &input).unwrap();
    let run = oracle("run").output().unwrap();
    assert!(matches!(run.status.code(), Some(0 | 3)), "{name}: the oracle failed on {source}");
    let (bytecode, matches) = (tools::text(&mut oracle("dump")), tools::text(&mut oracle("match")));
    let expected = String::from_utf8(run.stdout).unwrap();
    Case { name, input, bytecode, matches, expected, converges: run.status.success() }
}

/// Runs half of the seeds, whose number is in `OPCODEC_PDL_SEEDS`.
fn agree(first_seed: u64, patterns: fn(&mut Rng) -> String) {
    let seeds = env::var("OPCODEC_PDL_SEEDS").map_or(100, |count| count.parse().unwrap());
    let (mut cases, mut rewritten, mut rewrites) = (0, 0, 0);
    for seed in (first_seed..seeds).step_by(2) {
        let rng = &mut Rng::with_seed(seed);
        let source = format!(
            "module @patterns {{\n{}}}\nmodule @ir {{\n{}}}\n",
            patterns(rng),
            payload::text(rng)
        );
        // The file of a case that fails is left there.
        let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("pdl-seed-{seed}.mlir"));
        let case = judged(&file, &source);
        case.check_round_trip();
        case.check_generator();
        case.check_assembler();
        case.check_execution(&case.theirs());
        let applied = case.check_execution(&case.ours());
        fs::remove_file(file).unwrap();
        (cases, rewritten, rewrites) =
            (cases + 1, rewritten + u32::from(applied > 0), rewrites + applied);
    }
    println!("{cases} cases agree; {rewritten} of them have rewrites, {rewrites} in all");
    assert!(rewritten * 4 > cases * 3, "too few cases rewrite anything");
}

#[test]
fn random_pdl_agrees_with_the_oracle() {
    agree(0, patterns::text);
}

#[test]
fn random_pdl_interp_agrees_with_the_oracle() {
    agree(1, interp::text);
}
