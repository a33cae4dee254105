//! The WebAssembly example against clang, wasm-ld, modules from npm, wasmparser, wasmprinter and node.

mod operators;

use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use opcodec::File;
use opcodec_examples::wasm::counters::{EXPORT_PREFIX, add_counters};
use opcodec_examples::wasm::module::Module;
use opcodec_tests::{corpus, tools};
use wasmparser::{Validator, WasmFeatures};

const FOLDER: &str = env!("CARGO_MANIFEST_DIR");

struct Sample {
    name: String,
    bytes: Vec<u8>,
    /// The function of `run.cjs` that uses it. An object file has none.
    driver: Option<&'static str>,
}

/// Our own sources, assembled, compiled and linked in several ways.
static OWN: LazyLock<Vec<Sample>> = LazyLock::new(|| {
    let tour = Module::assemble(include_str!("../../wasm/data/tour.txt")).unwrap();
    let mut samples = vec![Sample { name: "tour".into(), bytes: tour, driver: Some("plain") }];
    let object = tempfile::NamedTempFile::new().unwrap();
    for flags in ["-O0 -g", "-O2 -msimd128", "-O3 -msimd128 -g -fPIC", "-Oz"] {
        let mut clang = Command::new("clang-22");
        clang.args(["--target=wasm32", "-ffreestanding", "-c", "-o", "-"]).args(flags.split(' '));
        let bytes = tools::output(clang.arg(Path::new(FOLDER).join("wasm/data/shapes.c")));
        fs::write(&object, &bytes).unwrap();
        samples.push(Sample { name: flags.into(), bytes, driver: None });
        for (linking, driver) in [
            ("--no-entry", Some("plain")),
            ("--no-entry --compress-relocations --strip-all", Some("plain")),
            ("--relocatable", None),
        ] {
            let (mut linker, linked) = (Command::new("wasm-ld-22"), tempfile::tempdir().unwrap());
            let linked = linked.path().join("shapes.wasm");
            tools::output(
                linker.args(linking.split(' ')).arg(object.path()).arg("-o").arg(&linked),
            );
            let (name, bytes) = (format!("{flags} {linking}"), corpus::read(&linked));
            samples.push(Sample { name, bytes, driver });
        }
    }
    samples
});

static FROM_NPM: LazyLock<Vec<Sample>> = LazyLock::new(|| {
    let drivers = ["esbuild", "resvg", "sqlite", "webp", "sourceMap"];
    let sample = |(path, name): (_, &'static str)| Sample {
        name: name.into(),
        bytes: corpus::read(path),
        driver: Some(name),
    };
    corpus::npm_wasm().iter().map(AsRef::as_ref).zip(drivers).map(sample).collect()
});

fn samples() -> impl Iterator<Item = &'static Sample> {
    OWN.iter().chain(&*FROM_NPM)
}

fn validate(bytes: &[u8]) -> wasmparser::Result<()> {
    Validator::new_with_features(WasmFeatures::WASM2).validate_all(bytes).map(drop)
}

/// What the driver gets from the module in node, and the counters afterwards.
fn run(driver: &str, bytes: &[u8]) -> (String, Vec<u64>) {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, bytes).unwrap();
    let mut node = Command::new("node");
    node.env("NODE_PATH", corpus::path_from_env("OPCODEC_NODE_MODULES"));
    node.arg(Path::new(FOLDER).join("conformance/wasm/run.cjs"));
    let report = tools::text(node.arg(file.path()).args([driver, EXPORT_PREFIX]));
    let (result, counters) = report.split_once('\n').unwrap();
    (result.into(), counters.split_whitespace().map(|count| count.parse().unwrap()).collect())
}

#[test]
fn modules_come_back_directly_and_through_their_listings() {
    for Sample { name, bytes, .. } in samples() {
        let module = Module::from_bytes(bytes).unwrap();
        module.verify().unwrap();
        assert!(module.to_bytes().unwrap() == *bytes, "{name}");
        let listing = Module::disassemble(bytes).unwrap();
        assert!(
            !listing.contains("    .units"),
            "{name} has an instruction that is listed as bytes"
        );
        assert!(Module::assemble(listing).unwrap() == *bytes, "{name}");
    }
}

#[test]
fn every_operator_of_the_modules_agrees() {
    let total: usize = samples().map(|sample| operators::compare(&sample.bytes)).sum();
    assert!(total > 5_000_000, "{total}");
}

#[test]
fn modules_with_counters_validate_and_give_the_same_results() {
    for Sample { name, bytes, driver } in samples() {
        validate(bytes).unwrap();
        let Some(driver) = driver else {
            assert!(add_counters(bytes).is_err(), "{name} is an object file");
            continue;
        };
        let counted = add_counters(bytes).unwrap();
        validate(&counted).unwrap();
        let ((before, _), (after, counters)) = (run(driver, bytes), run(driver, &counted));
        assert_eq!(after, before, "{name}");
        assert_eq!(counters.len(), Module::from_bytes(bytes).unwrap().functions().count());
        assert!(counters.iter().sum::<u64>() > 20, "{name} has hardly run: {counters:?}");
    }
}

#[test]
fn the_counters_count_calls() {
    // With a base of 8 and 40 turns, the total is 788, and 788 / 2 + 3 + 5 + 1 = 403.
    let counted = add_counters(&OWN[0].bytes).unwrap();
    assert_eq!(run("plain", &counted), ("403".into(), vec![1, 40, 1]));
}

#[test]
fn a_cut_or_damaged_module_is_refused_or_comes_back() {
    let (mut random, mut refused, mut listed) = (fastrand::Rng::with_seed(1), 0, 0);
    for Sample { name, bytes, .. } in samples().filter(|it| it.bytes.len() < 100_000) {
        for _ in 0..300 {
            let (mut damaged, place) = (bytes.clone(), random.usize(..bytes.len()));
            match random.u8(..4) {
                0 => damaged.truncate(place),
                1 => damaged[place] ^= 1 << random.u8(..8),
                2 => damaged[place..].iter_mut().take(4).for_each(|byte| *byte = 0xff),
                _ => damaged[place] = random.u8(..),
            }
            let is_valid = validate(&damaged).is_ok();
            let decodes = Module::from_bytes(&damaged).is_ok_and(|it| it.verify().is_ok());
            assert!(decodes || !is_valid, "{name} is still valid after damage at {place}");
            if let Ok(counted) = add_counters(&damaged) {
                assert!(!is_valid || validate(&counted).is_ok(), "{name}, at {place}");
            }
            match Module::disassemble(&damaged) {
                Ok(text) => {
                    assert!(Module::assemble(text).unwrap() == damaged, "{name}, at {place}");
                    listed += 1;
                }
                Err(error) => {
                    assert!(error.to_string().starts_with("at byte"), "{error}");
                    refused += 1;
                }
            }
        }
    }
    assert!(refused > 1000 && listed > 1000, "{refused} were refused, and {listed} listed");
}
