//! A line on the terminal that shows that long work goes on.

use std::io::{self, IsTerminal, Write};
use std::prelude::rust_2024::*;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{format, thread};

/// Work that ends sooner shows nothing.
const PATIENCE: Duration = Duration::from_millis(500);
const TICK: Duration = Duration::from_millis(200);

#[derive(Default)]
pub(super) struct Progress(Mutex<Line>);

#[derive(Default)]
struct Line {
    files_done: usize,
    width: usize,
}

impl Progress {
    /// Does `work`, which is on `files` files, and shows how it goes if standard error is a terminal.
    pub(super) fn during<T>(activity: &str, files: usize, work: impl FnOnce(&Self) -> T) -> T {
        let (progress, start) = (&Self::default(), Instant::now());
        if !io::stderr().is_terminal() {
            return work(progress);
        }
        thread::scope(|scope| {
            let (_working, ended) = mpsc::channel::<()>();
            // If no thread can be had, the work is done all the same.
            let _ = thread::Builder::new().spawn_scoped(scope, move || {
                let mut wait = PATIENCE;
                while ended.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
                    progress.with_line(|line| {
                        let count = format!(" {} of {files} files,", line.files_done);
                        let count = if files > 1 { count.as_str() } else { "" };
                        line.show(&format!("{activity}:{count} {} s", start.elapsed().as_secs()));
                    });
                    wait = TICK;
                }
                progress.with_line(|line| line.show(""));
            });
            work(progress)
        })
    }

    /// Counts a file, and takes the line away while `print` tells of it.
    pub(super) fn file_done<T>(&self, print: impl FnOnce() -> T) -> T {
        self.with_line(|line| {
            line.files_done += 1;
            line.show("");
            print()
        })
    }

    fn with_line<T>(&self, change: impl FnOnce(&mut Line) -> T) -> T {
        change(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Line {
    fn show(&mut self, text: &str) {
        if self.width + text.len() > 0 {
            let _ = io::stderr().write_all(format!("\r{text:0$}\r", self.width).as_bytes());
            self.width = text.len();
        }
    }
}
