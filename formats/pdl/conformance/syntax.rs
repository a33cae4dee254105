//! The parser and printer against `mlir-opt`: a text must come out as MLIR prints it.

use std::fs;
use std::process::Command;

use fastrand::Rng;
use opcodec_pdl::Ir;
use opcodec_tests::tools;

fn prints_as_mlir_does(text: &str) {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, text).unwrap();
    // In a local scope MLIR prints no aliases.
    let flags =
        ["--allow-unregistered-dialect", "--mlir-print-op-generic", "--mlir-print-local-scope"];
    let theirs = tools::text(Command::new("mlir-opt-22").args(flags).arg(file.path()));
    let ours = Ir::parse(text).unwrap_or_else(|error| panic!("{error}")).to_string();
    ours.lines().zip(theirs.lines()).for_each(|(ours, theirs)| assert_eq!(ours, theirs));
    assert_eq!(ours.trim_end().len(), theirs.trim_end().len());
}

fn ops_with(attributes: impl IntoIterator<Item = String>) -> String {
    attributes
        .into_iter()
        .map(|value| format!("\"t.op\"() {{value = {value}}} : () -> ()\n"))
        .collect()
}

#[test]
fn attributes_types_and_structure() {
    prints_as_mlir_does(include_str!("structure.mlir"));
}

#[test]
fn random_floats() {
    let mut rng = Rng::with_seed(1);
    let float = |_| {
        let ty = ["f16", "bf16", "f32", "f64"][rng.usize(..4)];
        match rng.u32(..4) {
            0 => format!("{}.{} : {ty}", rng.i32(-999..999), rng.u32(..1000)),
            1 => format!("{}.{}e{} : {ty}", rng.u32(..10), rng.u64(..), rng.i32(-50..50)),
            2 => format!("{}.0 : {ty}", rng.u64(..) >> rng.u32(..64)),
            _ if ty == "f64" => format!("{:#X} : f64", rng.u64(..)),
            _ if ty == "f32" => format!("{:#X} : f32", rng.u32(..)),
            _ => format!("{:#X} : {ty}", rng.u16(..)),
        }
    };
    prints_as_mlir_does(&ops_with((0..4000).map(float)));
}

#[test]
fn long_dense_lists() {
    let list = |ty: &str, element: fn(u32) -> String| {
        format!(
            "dense<[{}]> : tensor<101x{ty}>",
            (0..101).map(element).collect::<Vec<_>>().join(", ")
        )
    };
    let (numbers, floats) = (|n: u32| n.to_string(), |n| format!("{n}.5"));
    let lists = [
        list("i8", numbers),
        list("i64", numbers),
        list("f32", floats),
        list("i1", |n| (n % 3 == 0).to_string()),
    ];
    prints_as_mlir_does(&ops_with(lists));
}
