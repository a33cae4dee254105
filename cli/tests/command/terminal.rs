//! What reaches a terminal.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};

use opcodec_spirv::text::Assembler;

use crate::{PATTERNS, SHADER, run, text};

const PAYLOAD: &str = "\"toy.op\"() {a = #toy.text<\"\x1b[31m\u{202e}\">} : () -> ()";

/// The exit status, and what a terminal gets from both streams.
fn on_terminal(folder: &Path, arguments: &[&str]) -> (i32, String) {
    let terminal = nix::pty::openpty(None, None).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_opcodec"));
    command.current_dir(folder).args(arguments).env_remove("NO_COLOR").stdin(Stdio::null());
    command.stdout(terminal.slave.try_clone().unwrap()).stderr(terminal.slave);
    let mut child = command.spawn().unwrap();
    drop(command);
    let mut shown = Vec::new();
    // Linux tells the end of a terminal's output by an error.
    let _ = File::from(terminal.master).read_to_end(&mut shown);
    (child.wait().unwrap().code().unwrap(), text(&shown).replace("\r\n", "\n"))
}

#[test]
fn only_a_terminal_gets_escapes() {
    let source = "OpCapability Linkage OpMemoryModel Logical Simple OpName %f \"f\u{202e}\"
        %f = OpFunction %void None %type %l = OpLabel OpReturn OpFunctionEnd";
    let module = Assembler::new().assemble(source).unwrap();
    let files = [
        ("a", &module[..]),
        ("b\u{202e}", SHADER),
        ("patterns", PATTERNS),
        ("payload", PAYLOAD.as_bytes()),
        ("wrong", "OpNop \u{202e}".as_bytes()),
    ];
    let commands: [&[&str]; 10] = [
        &["dis", "--no-color", "a"],
        &["dis", "--no-color", "a", "-o", "/dev/stderr"],
        &["dis", "--no-color", "a", "b\u{202e}"],
        &["cfg", "a"],
        &["cfg", "a", "--function", "g"],
        &["check", "b\u{202e}"],
        &["stats", "missing\u{202e}"],
        &["asm", "wrong"],
        &["cfg", "a", "b\u{202e}"],
        &["pdl", "run", "payload", "--patterns", "patterns"],
    ];
    for arguments in commands {
        let (piped, folder) = run(&files, arguments);
        let raw = [text(&piped.stdout), text(&piped.stderr)].concat();
        assert!(raw.contains('\u{202e}'), "{arguments:?}: {raw}");
        let escaped = raw.replace('\u{202e}', "\\u{202e}").replace('\x1b', "\\u{1b}");
        let (status, shown) = on_terminal(folder.path(), arguments);
        assert_eq!(Some(status), piped.status.code());
        assert!(shown.contains(&escaped), "{arguments:?}: {shown}");
    }
}

#[test]
fn a_listing_has_its_own_colours_and_none_of_the_files() {
    let module = Assembler::new().assemble("OpSourceExtension \"\x1b[8m\u{2066}\"").unwrap();
    let (_, folder) = run(&[("a", &module)], &["dis", "a"]);
    let (_, shown) = on_terminal(folder.path(), &["dis", "--no-header", "--no-indent", "a"]);
    assert_eq!(shown, "OpSourceExtension \"\x1b[32m␛[8m\\u{2066}\x1b[0m\"\x1b[0m\n");
}

#[test]
fn a_binary_is_kept_off_the_screen() {
    let (_, folder) =
        run(&[("a", SHADER), ("text", b"OpNop"), ("patterns", PATTERNS)], &["check", "a"]);
    for command in [&["asm", "text"][..], &["convert", "a"], &["pdl", "compile", "patterns"]] {
        for output in ["-", "/dev/stdout"] {
            let (status, shown) = on_terminal(folder.path(), &[command, &["-o", output]].concat());
            assert!(status == 1 && shown.starts_with("error: the output is binary"), "{shown}");
        }
    }
}
