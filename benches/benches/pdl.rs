//! PDL matching and rewriting, beside MLIR 22. Both sides take turns, and each keeps its best time.

use std::fs;
use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use opcodec_benches::{print_ratios, record};
use opcodec_pdl::{Executor, Ir, Limits, Natives, Program};
use opcodec_tests::{corpus, tools};

const TURNS: usize = 3;
/// The oracle's `bench` takes the best of as many.
const ROUNDS: usize = 5;
const STAGES: [&str; 3] = ["matching every op", "the greedy run", "the whole process"];

/// Seconds for each of the [`STAGES`], and the process's peak memory.
#[derive(Clone, Copy)]
struct Figures {
    seconds: [f64; 3],
    kibibytes: u64,
}

impl Figures {
    const WORST: Self = Self { seconds: [f64::INFINITY; 3], kibibytes: u64::MAX };

    fn improve(&mut self, other: Self) {
        self.seconds = std::array::from_fn(|stage| self.seconds[stage].min(other.seconds[stage]));
        self.kibibytes = self.kibibytes.min(other.kibibytes);
    }
}

/// The matches, the rewrites and the ops that are left, on which both sides must agree.
type Counts = [u64; 3];

fn oracle() -> PathBuf {
    corpus::path_from_env("OPCODEC_PDL_ORACLE")
}

fn workload(patterns: u32, ops: u32) -> PathBuf {
    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("pdl-{patterns}-{ops}.mlir"));
    let mut script = Command::new("python3");
    script.arg(corpus::path("pdl/bench/make_workload.py"));
    script.args([format!("--patterns={patterns}"), format!("--ops={ops}")]);
    fs::write(&file, tools::output(&mut script)).unwrap();
    let lowered = tools::output(Command::new(oracle()).arg("lower").arg(&file));
    fs::write(&file, lowered).unwrap();
    file
}

fn build_command() -> PathBuf {
    let build = ["build", "--release", "--package=opcodec-cli", "--message-format=json"];
    let messages = tools::text(Command::new(env!("CARGO")).args(build));
    let executable = |line| {
        Some(serde_json::from_str::<serde_json::Value>(line).ok()?["executable"].as_str()?.into())
    };
    messages.lines().find_map(executable).expect("cargo built the command")
}

fn timed<T>(job: impl FnOnce() -> T) -> (f64, T) {
    let start = Instant::now();
    let outcome = black_box(job());
    (start.elapsed().as_secs_f64(), outcome)
}

/// Wall-clock seconds and peak memory, by GNU time.
fn process(program: &Path, args: &[&str], file: &Path) -> (f64, u64) {
    let mut command = Command::new("time");
    command.arg("--format=%M").arg(program).args(args).arg(file).stdout(Stdio::null());
    let (seconds, output) = timed(|| command.output().expect("GNU time is installed"));
    assert!(output.status.success(), "{command:?} failed");
    (seconds, String::from_utf8_lossy(&output.stderr).trim().parse().unwrap())
}

fn by_opcodec(command: &Path, file: &Path) -> (Figures, Counts) {
    let text = fs::read_to_string(file).unwrap();
    let program = Program::compile(&text).unwrap();
    let (mut best, mut counts) = (Figures::WORST, [0; 3]);
    for _ in 0..ROUNDS {
        let mut ir = Ir::parse(&text).unwrap();
        let (ops, mut executor) =
            (ir.walk(), Executor::new(&program, &mut ir, Natives::default()).unwrap());
        let (matching, matches) = timed(|| {
            ops.iter().map(|&op| executor.matches(&mut ir, op).unwrap().len() as u64).sum()
        });
        let (greedy, outcome) = timed(|| {
            let mut executor = Executor::new(&program, &mut ir, Natives::default()).unwrap();
            executor.rewrite_greedily(&mut ir, Limits::default()).unwrap()
        });
        counts = [matches, outcome.rewrites, ir.walk().len() as u64];
        let (whole, kibibytes) = process(command, &["pdl", "run"], file);
        best.improve(Figures { seconds: [matching, greedy, whole], kibibytes });
    }
    (best, counts)
}

fn by_mlir(file: &Path) -> (Figures, Counts) {
    let report = tools::output(Command::new(oracle()).arg("bench").arg(file));
    let report: serde_json::Value = serde_json::from_slice(&report).unwrap();
    let number = |key: &str| report[key].as_f64().unwrap();
    let (matching, greedy) =
        (number("match_ns_per_op") * number("ops") / 1e9, number("greedy_ms") / 1e3);
    let mut best = Figures::WORST;
    for _ in 0..ROUNDS {
        let (whole, kibibytes) = process(&oracle(), &["run"], file);
        best.improve(Figures { seconds: [matching, greedy, whole], kibibytes });
    }
    (best, ["matches", "rewrites", "ops_after"].map(|key| number(key) as u64))
}

fn main() {
    let command = build_command();
    let [usual, more_ops, more_patterns] =
        [(200, 100_000), (200, 1_000_000), (2000, 100_000)].map(|(p, o)| workload(p, o));
    let [mut ours, mut theirs, mut with_ops, mut with_patterns] = [Figures::WORST; 4];
    for _ in 0..TURNS {
        let ((our_turn, our_counts), (their_turn, their_counts)) =
            (by_opcodec(&command, &usual), by_mlir(&usual));
        assert_eq!(our_counts, their_counts);
        ours.improve(our_turn);
        theirs.improve(their_turn);
        with_ops.improve(by_opcodec(&command, &more_ops).0);
        with_patterns.improve(by_opcodec(&command, &more_patterns).0);
    }
    for (stage, name) in STAGES.iter().enumerate() {
        let race = format!("{name}: 200 patterns, 100,000 ops");
        record(&race, "opcodec", ours.seconds[stage]);
        record(&race, "MLIR 22", theirs.seconds[stage]);
        record(&race, "opcodec, ten times the ops", with_ops.seconds[stage]);
        record(&race, "opcodec, ten times the patterns", with_patterns.seconds[stage]);
    }
    print_ratios();
    println!("\npeak memory: opcodec {} KiB, MLIR 22 {} KiB", ours.kibibytes, theirs.kibibytes);
}
