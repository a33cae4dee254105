//! Archives, built by hand.

use std::fs;

use opcodec_tests::archive;

use crate::{run, text};

const MODULE: &[u8] = include_bytes!("../../../examples/data/tally.bc");

#[test]
fn a_damaged_member_is_named_and_the_others_are_done() {
    let members =
        [("a.o", MODULE), ("cut.o", &MODULE[..3400]), ("lib.rmeta", b"rust"), ("b.o", MODULE)];
    for (arguments, done) in [
        ("check lib.a", "lib.a(b.o): ok, "),
        ("stats --json lib.a", "\"files\": 2"),
        ("dis lib.a", "\n; lib.a(b.o)\nbitcode 2"),
        ("dis lib.a a.bc", "\n; lib.a(b.o)\nbitcode 2"),
        ("dis --ir lib.a", "\n; lib.a(b.o)\n; ModuleID"),
        ("symbols lib.a", "\nb.o:\n---------------- T margin\n"),
    ] {
        let files = [("lib.a", &archive(&members)[..]), ("a.bc", MODULE)];
        let (output, _) = run(&files, &Vec::from_iter(arguments.split(' ')));
        let errors: Vec<_> = text(&output.stderr).lines().collect();
        assert_eq!((output.status.code(), errors.len()), (Some(1), 2), "{arguments}");
        assert!(errors[0].starts_with("error: lib.a(cut.o): at bit "), "{errors:?}");
        assert_eq!(errors[1], "note: lib.a(lib.rmeta): skipped, as it holds no LLVM bitcode");
        assert!(text(&output.stdout).contains(done), "{arguments}");
    }
}

#[test]
fn a_member_without_bitcode_is_no_error_unless_all_are() {
    let mixed = archive(&[("a.txt", b"a"), ("a.o", MODULE)]);
    for subcommand in ["check", "stats", "dis", "cfg", "symbols"] {
        assert!(run(&[("a", &mixed)], &[subcommand, "a"]).0.status.success());
        for file in [archive(&[]), archive(&[("a.txt", b"a")])] {
            let (output, _) = run(&[("a", &file)], &[subcommand, "a"]);
            assert_eq!(output.status.code(), Some(1));
            assert!(text(&output.stderr).starts_with("error: a: this is an archive with no LLVM"));
        }
    }
}

#[test]
fn a_folder_stands_for_the_containers_that_hold_bitcode() {
    let (with, without) = (archive(&[("a.o", MODULE)]), archive(&[("a.txt", b"a")]));
    let (output, _) = run(&[("in/a.a", &with), ("in/b.a", &without)], &["check", "in"]);
    assert_eq!((output.status.code(), text(&output.stderr)), (Some(0), ""));
    assert!(text(&output.stdout).contains("a.a(a.o): ok"));
}

#[test]
fn the_members_of_a_thin_archive_are_beside_it() {
    let headers = ["gone.o/", "folder/", "-/"].map(|name| format!("{name:48}{:<10}`\n", 0));
    let thin = format!("!<thin>\n{}", headers.concat());
    for prefix in ["", "in/"] {
        let [archive, member, other] = ["t.a", "-", "folder/a"].map(|it| format!("{prefix}{it}"));
        let files = [(&*archive, thin.as_bytes()), (&member, MODULE), (&other, b"")];
        let (output, _) = run(&files, &["check", &archive]);
        let errors: Vec<_> = text(&output.stderr).lines().collect();
        assert!(errors[0].starts_with(&format!("error: {archive}(gone.o): ")));
        assert_eq!(errors[1..], [format!("error: {archive}(folder): it is not a regular file")]);
        assert!(text(&output.stdout).starts_with(&format!("{archive}(-): ok")));
    }
}

#[test]
fn convert_writes_one_member_and_never_over_a_container() {
    let (one, two) = (archive(&[("a.o", MODULE)]), archive(&[("a.o", MODULE), ("b.o", MODULE)]));
    let cut = &two[..one.len() + 30];
    let files = [("one", &one[..]), ("two", &two), ("cut", cut), ("bare", MODULE)];
    for arguments in ["convert one -o out", "convert two --member b.o -o out"] {
        let (output, folder) = run(&files, &Vec::from_iter(arguments.split(' ')));
        assert_eq!(fs::read(folder.path().join("out")).unwrap(), MODULE);
        assert!(text(&output.stderr).ends_with("its LLVM bitcode alone, and not an archive\n"));
    }
    for (arguments, message) in [
        ("convert one -o one", "one: it is an archive, which bare LLVM bitcode does not replace"),
        ("convert bare -o one", "one: it is an archive, which bare LLVM bitcode does not replace"),
        ("dis bare -o one", "one: it holds an archive, which text does not replace"),
        ("convert two -o out", "2 members hold LLVM bitcode (a.o, b.o)"),
        ("convert two --member c.o -o out", "there is no member `c.o`"),
        ("convert bare --member a.o -o out", "this has none"),
        ("convert cut -o out", "the members after the first 1 cannot be found"),
        ("convert cut --member b.o -o out", "the members after the first 1 cannot be found"),
    ] {
        let (output, folder) = run(&files, &Vec::from_iter(arguments.split(' ')));
        assert_eq!(output.status.code(), Some(1), "{arguments}");
        assert!(text(&output.stderr).contains(message), "{}", text(&output.stderr));
        assert_eq!(fs::read(folder.path().join("one")).unwrap(), one);
        assert!(!folder.path().join("out").exists());
    }
}

#[test]
fn strip_and_extract_take_a_member_and_never_write_over_a_container() {
    let two = archive(&[("a.o", MODULE), ("b.o", MODULE)]);
    let files = [("two", &two[..]), ("bare", MODULE)];
    for command in ["strip", "extract --function margin"] {
        let run =
            |rest| run(&files, &Vec::from_iter(command.split(' ').chain(str::split(rest, ' '))));
        let written = |rest| fs::read(run(rest).1.path().join("out")).unwrap();
        assert_eq!(written("two --member b.o -o out"), written("bare -o out"));
        for (rest, message) in [("bare -o two", "it is an archive"), ("two -o out", "2 members")] {
            let (output, folder) = run(rest);
            assert!(text(&output.stderr).contains(message), "{}", text(&output.stderr));
            assert_eq!(fs::read(folder.path().join("two")).unwrap(), two);
        }
    }
}

#[test]
fn a_name_stays_on_its_line() {
    let file = archive(&[("a\nb\x1b/", MODULE)]);
    for subcommand in ["check", "dis", "symbols"] {
        let (output, _) = run(&[("a", &file)], &[subcommand, "a"]);
        assert!(text(&output.stdout).contains(r"a\nb\u{1b}"), "{subcommand}");
    }
}
