//! Resolving and writing whole modules, beside LLVM 22. Each contender runs in a process of its own,
//! so that its memory can be told, and they take turns.

use std::path::Path;
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use opcodec_benches::{print_ratios, record, reported};
use opcodec_module::{Module, Target};
use opcodec_tests::{corpus, tools};

const TURNS: usize = 4;
const ROUNDS: &str = "4";

/// The kibibytes of the process that are in memory and come from no file.
fn anonymous_memory() -> f64 {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    reported(&status.replace(" kB", ""), "RssAnon:")
}

/// Does and prints what `llvm_module.cpp` does.
fn contend(rounds: usize, path: &Path) {
    let file = corpus::read(path);
    let (mut resolving, mut writing) = (f64::INFINITY, f64::INFINITY);
    for round in 0..rounds {
        let (before, start) = (anonymous_memory(), Instant::now());
        let module = Module::read(&file).unwrap();
        resolving = resolving.min(start.elapsed().as_secs_f64());
        if round == 0 {
            println!("memory {}", anonymous_memory() - before);
        }
        let start = Instant::now();
        let _written = module.write(Target::Llvm22).unwrap();
        writing = writing.min(start.elapsed().as_secs_f64());
    }
    println!("resolving {resolving}\nwriting {writing}");
}

fn main() {
    if let [_, rounds, path] = &env::args().collect::<Vec<_>>()[..]
        && let Ok(rounds) = rounds.parse()
    {
        return contend(rounds, Path::new(path));
    }
    let programs = [env::current_exe().unwrap(), corpus::path_from_env("OPCODEC_LLVM_MODULE")];
    for path in corpus::large_bitcode() {
        let name = path.file_name().unwrap().display();
        for turn in 0..TURNS {
            let [ours, theirs] =
                programs.each_ref().map(|it| tools::text(Command::new(it).arg(ROUNDS).arg(&path)));
            for (race, peer) in
                [("resolving", "parseBitcodeFile"), ("writing", "WriteBitcodeToFile")]
            {
                record(&format!("{race}: {name}"), "opcodec", reported(&ours, race));
                record(&format!("{race}: {name}"), peer, reported(&theirs, race));
            }
            if turn == 0 {
                let [ours, theirs] =
                    [ours, theirs].map(|report| reported(&report, "memory") / 1024.0);
                println!(
                    "memory: {name}: opcodec {ours:.1} MiB, LLVM {theirs:.1} MiB, {:.2} x",
                    theirs / ours
                );
            }
        }
    }
    print_ratios();
}
