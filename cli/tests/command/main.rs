//! The command as a user runs it: output, messages, exit status and files.

mod inputs;
mod members;
mod outputs;
#[cfg(unix)]
mod terminal;

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Child, Command, Output, Stdio};

const SHADER: &[u8] = include_bytes!("../../../examples/data/ripple.spv");
const PATTERNS: &[u8] = include_bytes!("patterns.mlir");
const UNKNOWN_OPCODE: [u8; 4] = [0xfe, 0xff, 1, 0];

fn start(folder: &Path, arguments: &[&str]) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_opcodec"));
    command.current_dir(folder).args(arguments);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

/// Runs the command in a folder that holds `files`.
fn run(files: &[(&str, &[u8])], arguments: &[&str]) -> (Output, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    (start(folder.path(), arguments).wait_with_output().unwrap(), folder)
}

fn text(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).unwrap()
}

#[test]
fn check_goes_on_after_a_bad_file() {
    let files = [("good.spv", SHADER), ("empty", b""), ("text", b"hello")];
    let (output, _) = run(&files, &["check", "empty", "missing", "text", "good.spv"]);
    assert_eq!(output.status.code(), Some(1));
    assert!(text(&output.stdout).starts_with("good.spv: ok, "));
    let errors: Vec<_> = text(&output.stderr).lines().collect();
    assert_eq!(errors[0], "error: empty: the file is empty");
    assert!(errors[1].starts_with("error: missing: "));
    assert!(errors[2].starts_with("error: text: at byte 0x0: \"hello\" starts no known format"));
}

#[test]
fn only_strict_checking_refuses_an_unknown_opcode() {
    let newer = [SHADER, &UNKNOWN_OPCODE].concat();
    assert!(run(&[("a", &newer)], &["check", "a"]).0.status.success());
    let (output, _) = run(&[("a", &newer)], &["check", "--strict", "a"]);
    assert_eq!(output.status.code(), Some(1));
    assert!(text(&output.stderr).ends_with("unknown opcode 65534 (0xfffe)\n"));
}

#[test]
fn stats_count_by_name() {
    let module = [&SHADER[..20], &[0, 0, 1, 0, 0, 0, 1, 0], &UNKNOWN_OPCODE].concat();
    let (output, _) = run(&[("a", &module)], &["stats", "--json", "a"]);
    let expected = serde_json::json!({
        "format": "spirv", "instructions": 3, "unknown": 1, "by_name": { "OpNop": 2, "OpUnknown": 1 },
    });
    assert_eq!(serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap(), expected);
    let (output, _) = run(&[("a", &module)], &["stats", "a"]);
    assert!(
        text(&output.stdout)
            .starts_with("spirv: 3 instructions, 1 unknown\nOpNop      2   66.7%  #")
    );
}

#[test]
fn dis_lists_the_instructions() {
    let (output, _) = run(&[("a", SHADER)], &["dis", "a"]);
    assert!(text(&output.stdout).lines().any(|line| line.trim() == "OpCapability Shader"));
}

#[test]
fn dis_and_asm_take_the_flags_of_spirv_tools() {
    let source = b"%7 = OpTypeVoid %f = OpFunction %7 None %7 %l = OpLabel OpReturn OpFunctionEnd";
    let asm = ["asm", "a", "-o", "-", "--target-env", "vulkan1.1", "--preserve-numeric-ids"];
    let module = run(&[("a", source)], &asm).0.stdout;
    let dis = |flags: &[&str]| {
        let (output, _) = run(&[("a", &module)], &[&["dis", "a"], flags].concat());
        String::from_utf8(output.stdout).unwrap()
    };
    assert!(dis(&["--no-color"]).starts_with("; SPIR-V\n; Version: 1.3\n"));
    assert!(dis(&["--no-header"]).starts_with("       %void = OpTypeVoid\n"));
    assert!(dis(&["--raw-id", "--no-indent"]).contains("\n%7 = OpTypeVoid\n"));
    assert!(dis(&["--offsets"]).contains(" ; 0x00000014\n"));
    assert!(dis(&["--comment"]).contains(" ; Function 1\n"));
    assert!(dis(&["--nested-indent", "--no-indent"]).contains("\n\n%2 = OpLabel\n  OpReturn\n"));
}

#[test]
fn asm_shows_each_mistake_and_leaves_the_output_alone() {
    let files: [(&str, &[u8]); 2] = [("a", b"OpNop\r\nOpNo\r\nOpReturn 1"), ("out", b"old")];
    let (output, folder) = run(&files, &["asm", "a", "-o", "out"]);
    assert_eq!(output.status.code(), Some(1));
    let expected = "error: a: line 2, column 1: unknown instruction `OpNo`; did you mean `OpNop`?
 2 | OpNo
   | ^^^^
line 3, column 10: OpReturn has no more operands
 3 | OpReturn 1
   |          ^
";
    assert_eq!(text(&output.stderr), expected);
    assert_eq!(fs::read(folder.path().join("out")).unwrap(), b"old");
}

#[test]
fn a_dash_is_standard_input_and_output() {
    let mut child = start(Path::new("."), &["convert", "-", "-o", "-"]);
    child.stdin.take().unwrap().write_all(SHADER).unwrap();
    assert_eq!(child.wait_with_output().unwrap().stdout, SHADER);
}

#[test]
fn a_file_can_be_converted_onto_itself() {
    let (output, folder) = run(&[("a", SHADER)], &["convert", "a", "-o", "a"]);
    assert!(output.status.success());
    assert_eq!(fs::read(folder.path().join("a")).unwrap(), SHADER);
}

#[test]
fn a_cut_file_fails_every_subcommand_and_leaves_the_output_alone() {
    let subcommands: [&[&str]; 6] = [
        &["check", "cut"],
        &["check", "--deep", "cut"],
        &["cfg", "cut", "-o", "out"],
        &["stats", "cut"],
        &["dis", "cut"],
        &["convert", "cut", "-o", "out"],
    ];
    for arguments in subcommands {
        for end in [24, 26] {
            let (output, folder) = run(&[("cut", &SHADER[..end]), ("out", b"old")], arguments);
            assert_eq!(output.status.code(), Some(1));
            let expected =
                "error: cut: at word 5 (byte 0x14): OpCapability: the input ends too early\n";
            assert_eq!(text(&output.stderr), expected);
            assert_eq!(fs::read(folder.path().join("out")).unwrap(), b"old");
            assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
        }
    }
}

#[test]
fn bad_usage_exits_with_2() {
    let misuses: [&[&str]; 4] = [&[], &["check"], &["convert", "a"], &["stats", "--yaml", "a"]];
    for arguments in misuses {
        assert_eq!(run(&[], arguments).0.status.code(), Some(2), "{arguments:?}");
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    let subcommands: [&[&str]; 5] = [
        &["check", "-"],
        &["cfg", "-"],
        &["stats", "-"],
        &["dis", "-"],
        &["convert", "-", "-o", "-"],
    ];
    for arguments in subcommands {
        let mut child = start(Path::new("."), arguments);
        drop(child.stdout.take());
        child.stdin.take().unwrap().write_all(SHADER).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), text(&output.stderr)), (Some(0), ""));
    }
}

#[test]
fn an_input_over_the_limit_is_refused_unread() {
    let folder = tempfile::tempdir().unwrap();
    let mut file = fs::File::create(folder.path().join("huge")).unwrap();
    file.write_all(SHADER).unwrap();
    file.set_len((2 << 30) + 1).unwrap();
    let output = start(folder.path(), &["check", "huge"]).wait_with_output().unwrap();
    assert_eq!(text(&output.stderr), "error: huge: the input is over the limit of 2 GiB\n");
}

#[test]
fn a_folder_stands_for_its_known_files_in_order() {
    let names: Vec<_> = (0..40).map(|index| format!("in/{}/{index:02}", index / 10)).collect();
    // The first is the slowest, so other cores finish before it.
    let large = [SHADER, &[0, 0, 1, 0].repeat(50_000)].concat();
    let mut files: Vec<_> = names.iter().map(|name| (name.as_str(), SHADER)).collect();
    files[0].1 = &large;
    files.extend([("in/notes.txt", &b"hello"[..]), ("in/1/cut", &SHADER[..24])]);

    let (output, _) = run(&files, &["check", "in"]);
    let checked = text(&output.stdout).lines().map(|line| line.split(':').next().unwrap());
    assert!(checked.map(Path::new).eq(names.iter().map(Path::new)));
    assert_eq!((output.status.code(), text(&output.stderr).lines().count()), (Some(1), 1));

    let (output, _) = run(&files, &["dis", "in/3", "in/0"]);
    let titles = text(&output.stdout).lines().filter_map(|line| line.strip_prefix("; in"));
    assert!(titles.map(|title| title[3..].parse::<u8>().unwrap()).eq((30..40).chain(0..10)));

    let (output, _) = run(&files, &["stats", "--json", "in/2", "in/3"]);
    let total: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((&total["files"], &total["by_name"]["OpMemoryModel"]), (&20.into(), &20.into()));

    let (output, _) = run(&[("in/notes.txt", b"hello")], &["check", "in"]);
    assert!(text(&output.stderr).starts_with("error: in: it holds no file of a known format"));
}

#[test]
fn only_deep_checking_finds_an_id_past_the_bound() {
    assert!(run(&[("a", SHADER)], &["check", "--deep", "a"]).0.status.success());
    let low_bound = [&SHADER[..12], &[9, 0, 0, 0], &SHADER[16..]].concat();
    assert!(run(&[("a", &low_bound)], &["check", "a"]).0.status.success());
    let (output, _) = run(&[("a", &low_bound)], &["check", "--deep", "a"]);
    assert_eq!(output.status.code(), Some(1));
    let first = text(&output.stderr).lines().next().unwrap();
    assert!(first.starts_with("error: a: at word ") && first.contains("bound"), "{first}");
}

#[test]
fn cfg_draws_a_function_or_names_the_nearest() {
    let (output, _) = run(&[("a", SHADER)], &["cfg", "--function", "main", "a"]);
    assert!(
        text(&output.stdout).starts_with("digraph") && text(&output.stdout).contains("OpReturn")
    );
    let (output, _) = run(&[("a", SHADER)], &["cfg", "--function", "mian", "a"]);
    assert_eq!(
        text(&output.stderr),
        "error: a: there is no function `mian`; the nearest is `main`\n"
    );
}

#[test]
fn every_format_has_a_reference() {
    for (format, name) in [("spirv", "OpBranch"), ("pdl", "GetOperand"), ("bitcode", "Triple")] {
        assert!(text(&run(&[], &["schema", format]).0.stdout).contains(name), "{format}");
        let json = run(&[], &["schema", format, "--json"]).0.stdout;
        assert_eq!(serde_json::from_slice::<serde_json::Value>(&json).unwrap()["version"], 1);
    }
}

#[test]
fn help_has_examples_and_shells_get_completions() {
    assert!(text(&run(&[], &["--help"]).0.stdout).contains("\n  opcodec check --deep build/\n"));
    assert!(text(&run(&[], &["cfg", "--help"]).0.stdout).contains("| dot -Tsvg"));
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        assert!(text(&run(&[], &["completions", shell]).0.stdout).contains("raw-id"), "{shell}");
    }
}
