//! Cut and bit-flipped copies of real files, through every subcommand that reads them.

use std::fs;
use std::path::Path;
use std::process::Command;

use opcodec_bitcode::bitstream::{Cursor, Entry};
use opcodec_tests::corpus;

/// Each command gets 1 GiB of address space and 10 seconds.
const CONFINED: &str = "ulimit -v 1048576 && exec timeout 10 \"$@\"";

const ANY_FORMAT: [&str; 7] =
    ["check", "check --strict", "check --deep", "stats --json", "dis", "cfg", "convert -o -"];
const MODULES: [&str; 6] = [
    "symbols",
    "dis --ir",
    "strip -o -",
    "convert --to llvm-22 -o -",
    "convert --to llvm-14 -o -",
    "convert --to llvm-3.0 -o -",
];

/// Gives the output if the command succeeds. It may otherwise only fail with a clear error.
fn run(arguments: &str, file: &[u8], origin: &dyn std::fmt::Debug) -> Option<Vec<u8>> {
    let input = tempfile::NamedTempFile::new().unwrap();
    fs::write(&input, file).unwrap();
    let mut shell = Command::new("sh");
    shell.args(["-c", CONFINED, "sh", env!("CARGO_BIN_EXE_opcodec")]).args(arguments.split(' '));
    let output = shell.arg(input.path()).output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    let names_file = errors.contains(&format!("error: {}", input.path().display()));
    match output.status.code() {
        Some(0) => Some(output.stdout),
        Some(1) if names_file => None,
        _ => panic!("{arguments}, {origin:?}, as {:?}: {}\n{errors}", input.keep(), output.status),
    }
}

/// Runs each of `commands` on a cut copy, and on copies with one and with several bits flipped.
fn damage<'c>(file: &[u8], path: &Path, commands: impl IntoIterator<Item = &'c str>) {
    let mut random = fastrand::Rng::with_seed(file.len() as u64);
    for command in commands {
        run(command, &file[..random.usize(..file.len())], &path);
        for flips in [1, 6] {
            let mut copy = file.to_vec();
            (0..flips).for_each(|_| copy[random.usize(..file.len())] ^= 1 << random.u8(..8));
            run(command, &copy, &path);
        }
    }
}

/// Damages the file and its listing. `cut` is a length that ends inside an instruction or a block.
fn try_file(file: &[u8], path: &Path, cut: usize, own: &[&str]) {
    damage(file, path, ANY_FORMAT.iter().chain(own).copied());
    damage(&run("dis", file, &path).unwrap(), path, ["asm -o -"]);
    for command in ["check", "dis"] {
        assert_eq!(run(command, &file[..cut], &path).map(drop), None, "{command} {path:?}");
    }
}

#[test]
fn spirv() {
    for (path, _) in corpus::spirv_modules().into_iter().step_by(5) {
        let file = corpus::read(&path);
        // The first instruction has operands, or the cut is inside its first word.
        try_file(
            &file,
            &path,
            if file.len() > 24 && file[22] > 1 { 24 } else { 21 }.min(file.len() - 1),
            &[],
        );
    }
}

#[test]
fn bitcode() {
    for (path, _) in corpus::bitcode_files() {
        let file = corpus::read(&path);
        let (mut cursor, mut last_end) = (Cursor::new(&file).unwrap(), 0);
        while let Some(entry) = cursor.next().unwrap() {
            if let Entry::End(_) = entry {
                last_end = entry.bits().start as usize / 8;
            }
        }
        let wrapper = cursor.wrapper().map_or(0, |wrapper| wrapper.header().len());
        try_file(&file, &path, wrapper + last_end, &MODULES);
    }
}

#[test]
fn pdl() {
    let entries = fs::read_dir(corpus::path("pdl/corpus")).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path().join("input.generic.mlir"));
    let mut count = 0;
    for path in paths.filter(|path| path.exists()) {
        let text = corpus::read(&path);
        let commands = ["pdl compile -o -", "pdl match --test-natives", "pdl run --test-natives"];
        damage(&text, &path, commands);
        let program = run(commands[0], &text, &path).unwrap();
        try_file(&program, &path, program.len() - 1, &[]);
        count += 1;
    }
    assert_eq!(count, 67);
}
