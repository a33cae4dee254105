//! The command on bitcode beside LLVM 22's tools, each as a whole process on a file.

use std::path::Path;
use std::process::Command;

use opcodec_benches::{peak_memory, print_ratios, take_turns};
use opcodec_tests::{corpus, tools};

/// Our arguments, and the peer with its own.
const RACES: [(&str, &str, &str); 3] = [
    ("dis --ir -o out.ll", "llvm-dis-22", "-o out.ll"),
    ("convert --to llvm-14 -o out.bc", "opt-22", "-disable-verify -o out.bc"),
    ("strip -o out.bc", "opt-22", "-disable-verify -strip-debug -o out.bc"),
];

fn race(folder: &Path, file: &Path, contenders: [(&Path, &str); 2]) {
    let name = format!("{}: {}", contenders[0].1, file.file_name().unwrap().display());
    let [ours, theirs] = contenders.map(|(program, arguments)| {
        move || {
            let mut command = Command::new(program);
            command.current_dir(folder).args(arguments.split_whitespace()).arg(file);
            command
        }
    });
    take_turns(
        &name,
        &[
            ("opcodec", &|| drop(tools::output(&mut ours()))),
            (&contenders[1].0.to_string_lossy(), &|| drop(tools::output(&mut theirs()))),
        ],
    );
    println!("{name}: {:.2} of the peer's memory", peak_memory(&ours()) / peak_memory(&theirs()));
}

fn main() {
    let (folder, ours) = (tempfile::tempdir().unwrap(), tools::release_command());
    for file in corpus::large_bitcode() {
        for (own, peer, arguments) in RACES {
            race(folder.path(), &file, [(&ours, own), (peer.as_ref(), arguments)]);
        }
    }
    let archive = folder.path().join("all.a");
    tools::output(Command::new("llvm-ar-22").arg("rc").arg(&archive).args(corpus::large_bitcode()));
    race(folder.path(), &archive, [(&ours, "symbols"), ("llvm-nm-22".as_ref(), "")]);
    print_ratios();
}
