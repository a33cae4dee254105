//! The stripping example against `spirv-val`.

use std::path::Path;
use std::process::Command;

use opcodec_tests::corpus;

use crate::strip_example;

#[test]
fn the_strip_example_keeps_valid_modules_valid() {
    let folder = tempfile::tempdir().unwrap();
    let stripped = folder.path().join("stripped.spv");
    let is_valid = |path: &Path| {
        Command::new("spirv-val").arg(path).output().expect("spirv-val").status.success()
    };
    let (mut checked, mut shrunk) = (0, 0);
    for (path, _) in corpus::spirv_modules().into_iter().filter(|(path, _)| is_valid(path)) {
        let bytes = corpus::read(&path);
        let output = strip_example::strip(&bytes).unwrap();
        std::fs::write(&stripped, &output).unwrap();
        assert!(is_valid(&stripped), "{}", path.display());
        checked += 1;
        shrunk += usize::from(output.len() < bytes.len());
    }
    assert!(checked > 900 && shrunk > 500, "{checked} were valid, and {shrunk} shrank");
}
