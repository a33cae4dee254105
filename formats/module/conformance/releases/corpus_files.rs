//! Every module of the corpus is converted, or refused for something that 3.0 lacks.

use opcodec_module::{Dropped, ErrorKind, LazyModule, Module, Target};
use opcodec_tests::corpus;

use crate::kit::{Bench, Llvm};
use crate::release;

/// The first has a landing pad in an entry block, which no release allows. The second has a
/// `resume` and no landing pad, so that 3.0 has no place for the personality that LLVM 14 asks for.
const BEYOND_LLVM_14: [&str; 2] = ["llvm-2007-2016/miscInstructions.3.2.bc", "llvm-ir/rust.bc"];

#[test]
fn each_module_is_converted_or_refused() {
    let (bench, mut refused) = (Bench::new(), Vec::new());
    for (path, row) in corpus::bitcode_files() {
        if !row["format"].starts_with(char::is_numeric) {
            continue;
        }
        println!("{}", row["path"]);
        let file = corpus::read(&path);
        for module in LazyModule::open_all(&file).unwrap() {
            match module.finish().unwrap().write(Target::Llvm3_0) {
                Ok(written) => {
                    if BEYOND_LLVM_14.contains(&&*row["path"]) {
                        assert_eq!(release::faults(&written.bytes), [""; 0]);
                    } else {
                        bench.judge(&written.bytes);
                    }
                    let again = Module::read(&written.bytes).unwrap().write(Target::Llvm3_0);
                    assert_eq!(again.unwrap().dropped.iter().collect::<Vec<_>>(), []);
                    for (what, _) in written.dropped.iter() {
                        assert!(Dropped::reason(what).is_some(), "{what}");
                    }
                }
                Err(error) => {
                    assert!(error.each().all(|it| it.kind() == ErrorKind::Unsupported), "{error}");
                    refused.push((row["path"].clone(), error.to_string()));
                }
            }
        }
    }
    let lines = include_str!("refused.txt").lines().filter(|line| !line.starts_with('#'));
    let expected: Vec<_> = lines.map(|line| line.split_once(": ").unwrap()).collect();
    for (path, error) in &refused {
        let is_expected = |(known, cause): &(&str, &str)| known == path && error.contains(cause);
        assert!(expected.iter().any(is_expected), "{path} is refused: {error}");
    }
    for (path, _) in expected {
        assert!(refused.iter().any(|(it, _)| it == path), "{path} is no longer refused");
    }
}

/// LLVM 14 reads the files of 3.0 and 3.1, so it can say that nothing of them is lost.
#[test]
fn files_of_3_0_and_3_1_keep_their_text() {
    let bench = Bench::new();
    let text = |file: &[u8]| bench.text(Llvm::V14, "llvm-dis", file);
    let files = corpus::bitcode_files()
        .into_iter()
        .filter(|(_, row)| matches!(&*row["format"], "3.0" | "3.1"));
    let compared = files.inspect(|(path, _)| {
        let file = corpus::read(path);
        let written = Module::read(&file).unwrap().write(Target::Llvm3_0).unwrap();
        crate::kit::assert_same_lines(
            &text(&written.bytes),
            &text(&file),
            &path.display().to_string(),
        );
    });
    assert_eq!(compared.count(), 16);
}

#[test]
fn androids_wrapper_keeps_the_compiler_and_its_level() {
    let word = |file: &[u8], index: usize| u32::from_le_bytes(file.as_chunks().0[index]);
    let mut seen = std::collections::BTreeSet::new();
    for (path, row) in corpus::bitcode_files() {
        if !row["path"].starts_with("android-rs/") && !row["path"].starts_with("renderscript-") {
            continue;
        }
        let file = corpus::read(&path);
        // Only the long wrapper has these fields.
        let is_long = word(&file, 0) == 0x0b17_c0de && word(&file, 2) == 44;
        let expected = if is_long { [word(&file, 8), word(&file, 10)] } else { [0, 3] };
        let written = Module::read(&file).unwrap().write(Target::Android(16)).unwrap().bytes;
        assert_eq!([8, 10].map(|index| word(&written, index)), expected, "{path:?}");
        assert_eq!(word(&written, 5), 16);
        seen.insert(expected);
    }
    assert!(seen.contains(&[0, 3]) && seen.len() > 2, "{seen:?}");
}
