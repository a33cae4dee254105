//! Whole files, and what they are made of.

mod bodies;
mod editing;
mod fields;
mod listing;
mod long_code;
mod recursion;
mod structure;
mod symbols;

/// Runs `test` with the stack that a spawned thread has by default.
fn on_a_small_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(2 << 20).spawn(test).unwrap().join().unwrap();
}

/// The line, column and message of each mistake.
fn mistakes<T: std::fmt::Debug>(assembled: Result<T, opcodec::text::Diagnostics>) -> Vec<String> {
    let all = assembled.unwrap_err();
    all.iter().map(|it| format!("{}:{}: {}", it.line, it.column, it.message)).collect()
}
