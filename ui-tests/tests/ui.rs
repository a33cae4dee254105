//! Each mistake, with the error that it gives. `TRYBUILD=overwrite` rewrites those in `check/`.

use std::fs;
use std::path::Path;
use std::process::Command;

#[test]
fn mistakes_in_an_item() {
    trybuild::TestCases::new().compile_fail("tests/check/*.rs");
}

/// The errors of generic constants quote `core` only where its source is installed, and most come
/// only in a full build. So these cases are built, and compared by their messages alone.
#[test]
fn mistakes_in_generic_arguments() {
    let here = Path::new(env!("CARGO_MANIFEST_DIR"));
    let scratch = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let project = scratch.join("mistake");
    let manifest = format!(
        "package = {{ name = 'mistake', edition = '2024' }}\nworkspace = {{}}\n\
         dependencies.opcodec.path = {:?}",
        here.join("../runtime"),
    );
    fs::create_dir_all(project.join("src")).unwrap();
    fs::write(project.join("Cargo.toml"), manifest).unwrap();
    fs::copy(here.join("../Cargo.lock"), project.join("Cargo.lock")).unwrap();

    let files = fs::read_dir(here.join("tests/build")).unwrap().map(|file| file.unwrap().path());
    let cases: Vec<_> = files.filter(|path| path.extension() == Some("rs".as_ref())).collect();
    assert!(!cases.is_empty());
    for case in cases {
        fs::write(project.join("src/main.rs"), fs::read(&case).unwrap()).unwrap();
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["build", "--offline", "--color=never", "--target-dir"]);
        let output = cargo.arg(scratch.join("..")).current_dir(&project).output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        let errors = stderr.lines().filter(|line| line.starts_with("error["));
        let expected = fs::read_to_string(case.with_extension("stderr")).unwrap();
        assert!(errors.eq(expected.lines()), "{} gave:\n{stderr}", case.display());
    }
}
