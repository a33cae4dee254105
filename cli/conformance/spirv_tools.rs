//! `dis` and `asm` beside `spirv-dis` and `spirv-as`, with the same arguments and input.

use std::fs::{self, File};
use std::process::Command;

use opcodec_tests::{corpus, tools};

const SHADER: &[u8] = include_bytes!("../../examples/data/ripple.spv");

fn ours(subcommand: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_opcodec"));
    command.arg(subcommand);
    command
}

/// What a successful run prints, and what it leaves in `out.spv`. `input` is the file `a`, and standard input.
fn result(mut command: Command, arguments: &str, input: &[u8]) -> Option<[Vec<u8>; 2]> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a");
    fs::write(&path, input).unwrap();
    command.current_dir(&folder).args(arguments.split_whitespace());
    let output = command.stdin(File::open(path).unwrap()).output().unwrap();
    let written = fs::read(folder.path().join("out.spv")).unwrap_or_default();
    output.status.success().then_some([output.stdout, written])
}

/// Says whether the two took the input.
fn assert_same_listing(arguments: &str, input: &[u8]) -> bool {
    let theirs = result(Command::new("spirv-dis"), arguments, input);
    let start = input[..input.len().min(60)].escape_ascii();
    assert!(result(ours("dis"), arguments, input) == theirs, "{arguments}: {start}");
    theirs.is_some()
}

#[test]
fn every_flag_in_their_help_is_ours_too() {
    for (tool, subcommand, count) in [("spirv-dis", "dis", 13), ("spirv-as", "asm", 5)] {
        let help = tools::text(Command::new(tool).arg("--help"));
        let our_help = tools::text(ours(subcommand).arg("--help"));
        let flags = help.lines().filter(|line| line.starts_with("  -"));
        let flags: Vec<_> = flags.map(|line| line.split_whitespace().next().unwrap()).collect();
        assert_eq!(flags.len(), count);
        for flag in flags {
            let mut words = our_help.split([' ', ',', '\n']);
            assert!(words.any(|word| word == flag.trim_end_matches(',')), "{flag}");
        }
    }
}

#[test]
fn dis_takes_their_arguments() {
    for arguments in [
        "",
        "-",
        "a -o -",
        "a -o out.spv",
        "--color a",
        "--color a -o -",
        "--color a -o out.spv",
        "--color --no-color a",
        "--reorder-blocks --nested-indent --comment --offsets a",
        "--raw-id --no-header --no-indent --handle-unknown-opcodes a",
    ] {
        assert!(assert_same_listing(arguments, SHADER), "{arguments}");
    }
    // The help of `spirv-dis` says that the later flag wins, but in the tool `--no-color` always does.
    let colored = result(Command::new("spirv-dis"), "--color a", SHADER);
    assert!(result(ours("dis"), "--no-color --color a", SHADER) == colored);
    let newer = [SHADER, &[0xfe, 0xff, 2, 0, 9, 0, 0, 0]].concat();
    assert!(assert_same_listing("--handle-unknown-opcodes a", &newer));
}

#[test]
fn asm_takes_their_arguments() {
    let listing = tools::output(Command::new("spirv-dis").arg("../examples/data/ripple.spv"));
    for arguments in
        ["", "-", "a", "a -o -", "--target-env=vulkan1.1 a", "--preserve-numeric-ids a -o out.spv"]
    {
        let mut theirs = result(Command::new("spirv-as"), arguments, &listing).unwrap();
        let module = theirs.iter_mut().find(|bytes| !bytes.is_empty()).unwrap();
        module[8..12].fill(0);
        assert!(result(ours("asm"), arguments, &listing) == Some(theirs), "{arguments}");
    }
}

/// The numbers of a little-endian module, in each layout and byte order.
fn hex_layouts(module: &[u8]) -> Vec<Vec<String>> {
    let words = module.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word));
    let words: Vec<_> = words.collect();
    let swapped: Vec<_> = words.iter().flat_map(|word| word.to_be_bytes()).collect();
    let mut layouts = Vec::new();
    for prefix in ["0x", "x", "0X", "X"] {
        layouts.push(words.iter().map(|word| format!("{prefix}{word:08x}")).collect());
        layouts.push(words.iter().map(|word| format!("{prefix}{word:X}")).collect());
        for bytes in [module, &swapped] {
            layouts.push(bytes.iter().map(|byte| format!("{prefix}{byte:02X}")).collect());
            layouts.push(bytes.iter().map(|byte| format!("{prefix}{byte:x}")).collect());
        }
    }
    for bytes in [module, &swapped] {
        for group in [1, 2, 4, 30, bytes.len()] {
            let digits = |group: &[u8]| group.iter().map(|byte| format!("{byte:02x}")).collect();
            layouts.push(bytes.chunks(group).map(digits).collect());
        }
    }
    layouts
}

#[test]
fn every_hex_layout() {
    let modules = corpus::spirv_modules().into_iter().map(|(path, _)| corpus::read(&path));
    let mut modules = modules.filter(|module| module[0] == 3).step_by(7);
    for separator in [" ", ",", ", ", ",\r\n\t"] {
        for layout in 0..hex_layouts(SHADER).len() {
            let numbers = &hex_layouts(&modules.next().unwrap())[layout];
            let text = format!("\n {}{separator}", numbers.join(separator));
            assert!(assert_same_listing("a", text.as_bytes()));
        }
    }
}

#[test]
fn wrong_hex_is_refused_by_both() {
    for numbers in hex_layouts(SHADER).iter().step_by(3) {
        for end in [" 0xg", " 0x123456789", " 1", " 0x1 0x", ";"] {
            assert!(!assert_same_listing("a", (numbers.join(" ") + end).as_bytes()), "{end}");
        }
    }
}
