//! Keeps each contender's best time, so that one run ends with the ratios between them.
//!
//! The C and C++ peers are programs that time themselves, so divan's own table cannot show them.

pub mod riscv;
pub mod spirv;
pub mod wasm;

use std::collections::BTreeMap;
use std::hint::black_box;
use std::process::Command;
use std::sync::Mutex;
use std::time::Instant;

/// The best seconds for one pass, by race and contender.
static BEST: Mutex<BTreeMap<String, BTreeMap<String, f64>>> = Mutex::new(BTreeMap::new());

/// Benchmarks `pass`, which should take a millisecond or more, and records its best time.
pub fn run<T>(bencher: divan::Bencher, race: &str, contender: &str, mut pass: impl FnMut() -> T) {
    let mut best = f64::INFINITY;
    bencher.bench_local(|| {
        let start = Instant::now();
        black_box(pass());
        best = best.min(start.elapsed().as_secs_f64());
    });
    record(race, contender, best);
}

/// Runs the contenders in turn for a few seconds, so that a busy moment falls on all alike.
pub fn take_turns(race: &str, contenders: &[(&str, &dyn Fn())]) {
    let began = Instant::now();
    while began.elapsed().as_secs() < 3 {
        for (contender, pass) in contenders {
            let start = Instant::now();
            pass();
            record(race, contender, start.elapsed().as_secs_f64());
        }
    }
}

/// The most kibibytes that a run of `command` has in memory.
///
/// # Panics
///
/// If it fails, or GNU's `time` is not installed.
pub fn peak_memory(command: &Command) -> f64 {
    let report = tempfile::NamedTempFile::new().expect("there is a folder for temporary files");
    let mut timed = Command::new("time");
    timed.args(["-f", "memory %M", "-o"]).arg(report.path());
    timed.arg(command.get_program()).args(command.get_args());
    opcodec_tests::tools::output(
        timed.current_dir(command.get_current_dir().unwrap_or(".".as_ref())),
    );
    reported(&std::fs::read_to_string(report).expect("time wrote its report"), "memory")
}

/// `count` of `items`, in runs of eight that start at seeded places.
pub fn shuffled<T: Clone>(items: &[T], count: usize) -> Vec<T> {
    let mut random = fastrand::Rng::with_seed(1);
    let runs = std::iter::repeat_with(|| &items[random.usize(..items.len() - 8)..][..8]);
    runs.flatten().take(count).cloned().collect()
}

/// Records a time, such as one that a program measured for itself. The best is kept.
pub fn record(race: &str, contender: &str, seconds: f64) {
    let mut best = BEST.lock().expect("no benchmark panicked");
    let kept =
        best.entry(race.to_owned()).or_default().entry(contender.to_owned()).or_insert(seconds);
    *kept = kept.min(seconds);
}

/// The number after `key` in a baseline's report of `key value` lines.
///
/// # Panics
///
/// If there is none.
pub fn reported(report: &str, key: &str) -> f64 {
    let value = report.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix([' ', '\t']));
    value
        .and_then(|value| value.trim().parse().ok())
        .unwrap_or_else(|| panic!("no {key} in {report}"))
}

/// Prints each race, with every time as a multiple of that of the contender named `opcodec`.
pub fn print_ratios() {
    for (race, times) in BEST.lock().expect("no benchmark panicked").iter() {
        println!("\n{race}");
        let mut ranked: Vec<_> = times.iter().collect();
        ranked.sort_by(|left, right| left.1.total_cmp(right.1));
        for (contender, seconds) in ranked {
            let ratio = times.get("opcodec").map(|ours| format!("{:6.2} x", seconds / ours));
            println!("  {contender:52} {:10.3} ms  {}", seconds * 1e3, ratio.unwrap_or_default());
        }
    }
}
