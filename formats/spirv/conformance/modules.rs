//! Real modules.

use std::path::PathBuf;
use std::process::Command;

use opcodec_tests::{corpus, tools};

use crate::listing::{assert_same_reading, round_trip};

pub(crate) fn all_modules() -> Vec<PathBuf> {
    let corpus = corpus::spirv_modules().into_iter().map(|(path, _)| path);
    let all: Vec<_> = corpus.chain(corpus::libclc_spirv()).collect();
    assert_eq!(all.len(), 1059 + 2);
    all
}

#[test]
fn each_comes_back_byte_for_byte_with_the_baselines_count() {
    let paths = all_modules();
    let counts = tools::text(Command::new(corpus::path_from_env("OPCODEC_SPV_PARSE")).args(&paths));
    assert_eq!(counts.lines().count(), paths.len());
    for (path, line) in paths.iter().zip(counts.lines()) {
        let bytes = corpus::read(path);
        let (again, count) =
            round_trip(&bytes).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        assert!(again == bytes, "{} changed", path.display());
        assert_eq!(line, format!("{} {count}", path.display()));
    }
}

#[test]
fn each_reads_as_in_spirv_dis() {
    for path in all_modules() {
        assert_same_reading(&path, &corpus::read(&path));
    }
}

#[test]
fn each_assembled_text_comes_back_and_reads_as_in_spirv_dis() {
    let folder = tempfile::tempdir().unwrap();
    let module = folder.path().join("assembled.spv");
    let mut texts = corpus::manifest("spirv/MANIFEST.tsv");
    texts.retain(|row| !row["path"].starts_with("corpus/"));
    assert_eq!(texts.len(), 678);
    for row in texts {
        let text = corpus::path("spirv").join(&row["path"]);
        tools::output(
            Command::new("spirv-as")
                .args(["--target-env", &row["target_env"], "-o"])
                .args([&module, &text]),
        );
        let bytes = corpus::read(&module);
        assert!(
            round_trip(&bytes) == Ok((bytes.clone(), row["instructions"].parse().unwrap())),
            "{}",
            row["path"]
        );
        assert_same_reading(&module, &bytes);
    }
}
