//! The loops beside C, a `match` and other emulators. Preparing the code is timed too.

mod emulator;
mod registers;
mod script;

fn main() {
    registers::race();
    script::race();
    emulator::race();
    opcodec_benches::print_ratios();
}
