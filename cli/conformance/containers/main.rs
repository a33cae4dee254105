//! Archives, objects and streams that the real tools make, judged by those tools.

mod names;
mod objects;
mod symbols;

use std::fs;
use std::process::Command;

use opcodec_tests::tools;

const OPCODEC: &str = env!("CARGO_BIN_EXE_opcodec");

const C: &str = r#"
    int count = 1, shared __attribute__((common));
    const int limit = 2;
    static int own = 3;
    static const int table[] = {4, 5};
    extern int needed(int);
    __attribute__((weak)) int maybe(void);
    __attribute__((weak)) int spare(void) { return own++; }
    static int helper(int x) { return table[x]; }
    int total(int x) { return helper(x) + needed(count) + maybe(); }"#;

/// A folder with `a.c`, in which commands run.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("a.c", C);
        folder
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), content).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    fn command(&self, line: &str) -> Command {
        let mut words = line.split_whitespace();
        let mut command = Command::new(
            words.next().map(|it| if it == "opcodec" { OPCODEC } else { it }).unwrap(),
        );
        command.args(words).current_dir(&self.0);
        command
    }

    /// The output of a command that must succeed.
    fn run(&self, line: &str) -> String {
        tools::text(&mut self.command(line))
    }

    #[track_caller]
    fn assert_symbols_of_llvm_nm(&self, arguments: &str) {
        let ours = self.run(&format!("opcodec symbols {arguments}"));
        assert_eq!(ours, self.run(&format!("llvm-nm-22 {arguments}")), "{arguments}");
    }
}
