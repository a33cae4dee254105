//! What `-o` may replace, and how it does.

use std::fs;

use crate::{PATTERNS, SHADER, run, text};

const LISTING: &[u8] = b"OpNop\n";

/// Runs a command that must be refused, and must leave every file as it was.
fn refusal(files: &[(&str, &[u8])], arguments: &str) -> String {
    let (output, folder) = run(files, &Vec::from_iter(arguments.split(' ')));
    assert_eq!(output.status.code(), Some(1), "{arguments}");
    for (name, bytes) in files {
        assert_eq!(fs::read(folder.path().join(name)).unwrap(), *bytes, "{arguments}");
    }
    text(&output.stderr).to_owned()
}

#[test]
fn an_input_is_never_the_output() {
    let files = [("a", SHADER), ("in/b", SHADER), ("text", LISTING), ("patterns", PATTERNS)];
    for arguments in [
        "dis a -o a",
        "dis a in -o in/b",
        "cfg a -o ./in/../a",
        "asm text -o text",
        "pdl compile patterns -o patterns",
    ] {
        assert!(refusal(&files, arguments).contains(": it is the output too"), "{arguments}");
    }
    assert!(refusal(&[("out.spv", LISTING)], "asm out.spv").contains("it is the output too"));
}

#[test]
fn text_does_not_replace_a_module() {
    let files = [
        ("a.spv", SHADER),
        ("b.spv", SHADER),
        ("c.bc", b"BC\xc0\xde"),
        ("d.hex", b"0x07230203"),
        ("e.o", b"\x7fELF"),
        ("f.exe", b"MZ\x90\0"),
    ];
    for (arguments, expected) in [
        ("dis -o a.spv b.spv", "error: a.spv: it holds SPIR-V, which text does not replace"),
        ("cfg -o c.bc b.spv", "error: c.bc: it holds LLVM bitcode,"),
        ("dis -o d.hex b.spv", "error: d.hex: it holds SPIR-V,"),
        ("schema pdl -o e.o", "error: e.o: it holds an ELF object,"),
        ("schema pdl -o f.exe", "error: f.exe: it holds a binary,"),
    ] {
        assert!(refusal(&files, arguments).starts_with(expected), "{arguments}");
    }
}

#[test]
fn a_binary_does_not_replace_another_source() {
    let files = [("a.s", LISTING), ("b.s", LISTING), ("a.mlir", PATTERNS), ("b.mlir", PATTERNS)];
    for arguments in ["asm -o a.s b.s", "pdl compile -o a.mlir b.mlir"] {
        assert!(refusal(&files, arguments).contains(": it holds text like the input"));
    }
}

#[test]
fn an_earlier_result_of_any_length_is_replaced_whole() {
    for arguments in [&["dis", "a"][..], &["cfg", "a"], &["convert", "a"], &["asm", "text"]] {
        let with = |old: &[u8], out| {
            let files = [("a", SHADER), ("text", LISTING), ("out", old)];
            run(&files, &[arguments, &["-o", out]].concat())
        };
        let new = with(b"", "-").0.stdout;
        for old in [vec![], vec![b'x'; 9], vec![b'x'; new.len()], new.repeat(2)] {
            let (output, folder) = with(&old, "out");
            assert_eq!(text(&output.stderr), "");
            assert_eq!(fs::read(folder.path().join("out")).unwrap(), new);
        }
    }
}

#[cfg(unix)]
mod in_a_shell {
    use std::io::Write;
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
    use std::os::unix::process::{CommandExt, ExitStatusExt};
    use std::path::Path;
    use std::process::Command;

    use nix::sys::signal::{Signal, kill};
    use nix::unistd::Pid;

    use super::*;

    /// Runs `script` beside the module `a`, with the command as `$0`. Gives what it prints, with
    /// `LISTING` for each listing of `a`.
    fn shell(script: &str) -> String {
        let (listing, folder) = run(&[("a", SHADER)], &["dis", "a"]);
        let mut shell = Command::new("sh");
        shell.current_dir(&folder).args(["-c", script, env!("CARGO_BIN_EXE_opcodec")]);
        let output = shell.output().unwrap();
        let printed = [text(&output.stderr), text(&output.stdout)].concat();
        printed.replace(text(&listing.stdout), "LISTING\n")
    }

    fn names(folder: &Path) -> Vec<String> {
        let entries = fs::read_dir(folder).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    #[test]
    fn a_descriptor_is_written_where_the_shell_left_it() {
        for output in
            ["/dev/stdout >>", "/dev/stderr 2>>", "/dev/fd/1 >>", "/dev/fd/5 5>>", "link >>"]
        {
            let script = format!(
                r#"ln -s /dev/stdout link; echo old > log; "$0" dis a -o {output} log; cat log"#
            );
            assert_eq!(shell(&script), "old\nLISTING\n", "{output}");
        }
        let between = r#"{ echo one; "$0" dis a -o /dev/stdout; echo two; } > log; cat log"#;
        assert_eq!(shell(between), "one\nLISTING\ntwo\n");
    }

    #[test]
    fn an_input_is_known_under_any_name() {
        for command in ["dis a -o hard", "dis a -o soft", "dis - -o a < a", "dis a >> a"] {
            let script = format!(
                r#"cp a old; ln a hard; ln -s a soft; "$0" {command}; cmp a old && echo same"#
            );
            let printed = shell(&script);
            assert!(printed.contains("it is the output too") && printed.ends_with("\nsame\n"));
        }
    }

    #[test]
    fn links_and_pipes_stay() {
        let dangling = r#"ln -s new out; "$0" dis a -o out; test -h out && cat new"#;
        let hard = r#"echo old > other; ln other out; "$0" dis a -o out; cat other"#;
        let pipe = r#"mkfifo out; "$0" dis a -o out & cat out; wait; test -p out || echo lost"#;
        for script in [dangling, hard, pipe] {
            assert_eq!(shell(script), "LISTING\n", "{script}");
        }
    }

    #[test]
    fn a_write_that_finds_no_room_leaves_the_file_as_it_was() {
        for command in ["dis a", "convert a"] {
            for (before, after) in [
                ("echo old > out; cp out old", "cmp out old"),
                ("yes | head -n 99999 > out; cp out old", "cmp out old"),
                (":", "test ! -e out"),
            ] {
                let limited = format!(r#"(trap '' XFSZ; ulimit -f 1; "$0" {command} -o out)"#);
                let printed = shell(&format!("{before}; {limited}; {after} && echo same"));
                assert!(printed.contains("cannot write out: "), "{printed}");
                assert!(printed.ends_with("\nsame\n"), "{command}, {before}: {printed}");
            }
        }
    }

    #[test]
    fn permissions_are_those_of_the_file_and_not_of_its_folder() {
        const NOBODY: u32 = 65534;
        let files = [("a", SHADER), ("locked", b"old"), ("shared", b"old")];
        let (listing, folder) = run(&files, &["dis", "a"]);
        let path = |name| folder.path().join(name);
        let set_mode =
            |name, mode| fs::set_permissions(path(name), fs::Permissions::from_mode(mode)).unwrap();
        let owner = fs::metadata(path("shared")).unwrap().uid();
        // `cp` runs in a process of its own, so no other test's child inherits the copy while it is open.
        let mut copy = Command::new("cp");
        assert!(
            copy.arg(env!("CARGO_BIN_EXE_opcodec"))
                .arg(path("opcodec"))
                .status()
                .unwrap()
                .success()
        );
        let dis = |out| {
            let mut command = Command::new(path("opcodec"));
            // Root may write to anything.
            if owner == 0 {
                chown(&folder, Some(NOBODY), None).unwrap();
                command.uid(NOBODY);
            }
            command.current_dir(&folder).args(["dis", "a", "-o", out]).output().unwrap()
        };
        for (name, mode) in [("a", 0o444), ("opcodec", 0o555), ("locked", 0o444), ("shared", 0o666)]
        {
            set_mode(name, mode);
        }
        assert!(text(&dis("locked").stderr).starts_with("error: cannot write locked: Permission"));
        assert_eq!(fs::read(path("locked")).unwrap(), b"old");

        set_mode(".", 0o555);
        let written = dis("shared");
        set_mode(".", 0o755);
        assert_eq!(text(&written.stderr), "");
        assert_eq!(fs::read(path("shared")).unwrap(), listing.stdout);
        let after = fs::metadata(path("shared")).unwrap();
        assert_eq!((after.uid(), after.mode() & 0o777), (owner, 0o666));
    }

    #[test]
    fn a_signal_waits_until_a_file_that_was_touched_is_whole() {
        let source = format!("OpSourceContinued \"{}\"\n", "a".repeat(200_000)).repeat(100);
        let files = [("text", source.as_bytes()), ("out", b"old")];
        let (whole, folder) = run(&files, &["asm", "text", "-o", "-"]);
        let out = folder.path().join("out");
        let mut child = crate::start(folder.path(), &["asm", "text", "-o", "out"]);
        while child.try_wait().unwrap().is_none() {
            if fs::metadata(&out).unwrap().len() != 3 {
                kill(Pid::from_raw(child.id() as i32), Signal::SIGTERM).unwrap();
                break;
            }
            std::thread::yield_now();
        }
        child.wait().unwrap();
        assert!(fs::read(&out).unwrap() == whole.stdout);
    }

    #[test]
    fn a_killed_run_leaves_nothing_behind() {
        for signal in [Signal::SIGTERM, Signal::SIGKILL] {
            let (_, folder) = run(&[("a", SHADER), ("out", b"old")], &["check", "a"]);
            let mut child = crate::start(folder.path(), &["dis", "a", "-", "-o", "out"]);
            // This is more than a pipe holds, so once it is taken the listing is under way.
            let long = [SHADER, &[0, 0, 1, 0].repeat(1 << 19)].concat();
            child.stdin.as_mut().unwrap().write_all(&long).unwrap();
            kill(Pid::from_raw(child.id() as i32), signal).unwrap();
            assert_eq!(child.wait().unwrap().signal(), Some(signal as i32));
            assert_eq!(names(folder.path()), ["a", "out"]);
            assert_eq!(fs::read(folder.path().join("out")).unwrap(), b"old");
        }
    }
}
