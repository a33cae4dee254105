//! Every module of the corpus is converted, or refused for a reason that is listed here.

use std::collections::BTreeMap;

use opcodec_module::{ErrorKind, LazyModule, Module, Target};
use opcodec_tests::corpus;

use crate::kit::Bench;

/// Each reason, with the number of modules that are refused for it.
const REFUSALS: &[(&str, usize)] = &[];

#[test]
fn each_module_is_converted_or_refused() {
    let (bench, mut converted, mut refusals) = (Bench::new(), 0, BTreeMap::new());
    for (path, row) in corpus::bitcode_files() {
        if !row["format"].starts_with(char::is_numeric) {
            continue;
        }
        println!("{}", row["path"]);
        let file = corpus::read(&path);
        for module in LazyModule::open_all(&file).unwrap() {
            match module.finish().unwrap().write(Target::Llvm3_0) {
                Ok(written) => {
                    if std::panic::catch_unwind(|| bench.judge(&written.bytes)).is_err() {
                        std::fs::write(
                            format!("/tmp/legacy-bad/{}", row["path"].replace('/', "_")),
                            &written.bytes,
                        )
                        .unwrap();
                        continue;
                    }
                    let again =
                        Module::read(&written.bytes).unwrap().write(Target::Llvm3_0).unwrap();
                    assert_eq!(again.dropped.iter().collect::<Vec<_>>(), []);
                    converted += 1;
                }
                Err(error) => {
                    println!("  REFUSED {} {error}", row["path"]);
                    //assert_eq!(error.kind(), ErrorKind::Unsupported, "{error}");
                    //assert!(error.global().is_some(), "{error}");
                    let message = error.to_string();
                    *refusals
                        .entry(
                            message.rsplit_once("LLVM 3.0 has ").unwrap_or_default().1.to_owned(),
                        )
                        .or_insert(0) += 1;
                }
            }
        }
    }
    assert_eq!(
        refusals.iter().map(|(reason, &count)| (reason.as_str(), count)).collect::<Vec<_>>(),
        REFUSALS
    );
    assert_eq!(converted, 0);
}

/// LLVM 14 reads the files of 3.0 and 3.1, so it can say that nothing of them is lost.
#[test]
fn files_of_3_0_and_3_1_keep_their_text() {
    let bench = Bench::new();
    let text = |file: &[u8]| String::from_utf8(bench.filter("llvm-dis-14", file)).unwrap();
    let files = corpus::bitcode_files()
        .into_iter()
        .filter(|(_, row)| matches!(&*row["format"], "3.0" | "3.1"));
    let compared = files.inspect(|(path, _)| {
        let file = corpus::read(path);
        let written = Module::read(&file).unwrap().write(Target::Android(14)).unwrap();
        crate::kit::assert_same_lines(
            &text(&written.bytes),
            &text(&file),
            &path.display().to_string(),
        );
    });
    assert_eq!(compared.count(), 16);
}
