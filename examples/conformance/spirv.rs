//! The stripping example against `spirv-opt`.

use std::process::Command;

use opcodec_tests::{corpus, tools};

use crate::strip_example;

#[test]
fn the_strip_example_gives_the_instructions_of_spirv_opt() {
    const HEADER_BYTES: usize = 20;
    let shader = concat!(env!("CARGO_MANIFEST_DIR"), "/data/ripple.spv");
    let theirs =
        tools::output(Command::new("spirv-opt").args(["--strip-debug", shader, "-o", "-"]));
    let ours = strip_example::strip(&corpus::read(shader.as_ref())).unwrap();
    assert_eq!(ours[HEADER_BYTES..], theirs[HEADER_BYTES..]);
}
