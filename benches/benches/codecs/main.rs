//! Derived codecs beside hand-written ones, deku, binrw and the RISC-V decoder crates.

mod bit_patterns;
mod byte_code;
mod decoders;
mod relaxation;

use opcodec_benches::print_ratios;

/// Enough that no branch predictor learns them.
const INSTRUCTIONS: usize = 200_000;

fn main() {
    let wanted = std::env::args().skip(1).find(|argument| !argument.starts_with('-'));
    let parts: [(&str, fn()); 4] = [
        ("byte_code", byte_code::race),
        ("bit_patterns", bit_patterns::race),
        ("decoders", decoders::race),
        ("relaxation", relaxation::race),
    ];
    for (name, race) in parts {
        if wanted.as_ref().is_none_or(|wanted| name.contains(wanted)) {
            race();
        }
    }
    print_ratios();
}
