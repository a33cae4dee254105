//! A line on the terminal that shows that long work goes on.

use std::fmt::Write;
use std::prelude::rust_2024::*;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressState, ProgressStyle};

/// Work that ends sooner shows nothing.
const PATIENCE: Duration = Duration::from_millis(500);
const TICK: Duration = Duration::from_millis(200);

/// Shows `activity` until the result is dropped, if there is one and standard error is a terminal.
pub(super) fn progress_line(activity: Option<&'static str>, files: usize) -> ProgressBar {
    let bar = ProgressBar::no_length();
    let Some(activity) = activity.filter(|_| !bar.is_hidden()) else {
        return ProgressBar::hidden();
    };
    let line = move |state: &ProgressState, out: &mut dyn Write| {
        let (done, seconds) = (state.pos(), state.elapsed().as_secs());
        let _ = match files {
            _ if state.elapsed() < PATIENCE => Ok(()),
            ..=1 => write!(out, "{activity}: {seconds} s"),
            _ => write!(out, "{activity}: {done} of {files} files, {seconds} s"),
        };
    };
    if let Ok(style) = ProgressStyle::with_template("{line}") {
        bar.set_style(style.with_key("line", line));
        bar.enable_steady_tick(TICK);
    }
    bar
}
