//! Every module of the corpus is converted, or refused for something that 3.0 lacks.

use opcodec_module::{ErrorKind, LazyModule, Module, Target};
use opcodec_tests::corpus;

use crate::kit::Bench;
use crate::release;

/// The first has a landing pad in an entry block, which no release allows. The second has a
/// `resume` and no landing pad, so that 3.0 has no place for the personality that LLVM 14 asks for.
const BEYOND_LLVM_14: [&str; 2] = ["llvm-2007-2016/miscInstructions.3.2.bc", "llvm-ir/rust.bc"];

#[test]
fn each_module_is_converted_or_refused() {
    let (bench, mut converted, mut refused) = (Bench::new(), 0, 0);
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
                    converted += 1;
                }
                Err(error) => {
                    println!("  REFUSED {error}");
                    assert_eq!(error.kind(), ErrorKind::Unsupported, "{error}");
                    assert!(error.global().is_some(), "{error}");
                    refused += 1;
                }
            }
        }
    }
    assert_eq!((converted, refused), (293, 53));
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
