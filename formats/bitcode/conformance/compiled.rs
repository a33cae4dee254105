//! Bitcode that today's compilers make of our own programs.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use opcodec_tests::{corpus, tools};

/// Each file's name, its source, and the command that makes it.
const RECIPES: [(&str, &str, &str); 19] = [
    ("instructions", "instructions.ll", "llvm-as-22"),
    ("debug", "debug.ll", "llvm-as-22"),
    ("profile", "profile.ll", "opt-22 -module-summary -module-hash"),
    ("weights", "profile.ll", "opt-22 -module-summary -write-relbf-to-summary"),
    ("c-O0", "mixed.c", "clang-22 -c -emit-llvm -O0"),
    ("c-O0-g", "mixed.c", "clang-22 -c -emit-llvm -O0 -g -fdebug-macro"),
    ("c-O2-g", "mixed.c", "clang-22 -c -emit-llvm -O2 -g -ffast-math"),
    ("c-thin", "mixed.c", "clang-22 -c -O2 -g -flto=thin"),
    (
        "c-cfi",
        "checked.c",
        "clang-22 -c -O2 -flto=thin -fsanitize=cfi-icall -fno-sanitize-ignorelist",
    ),
    (
        "c-stack",
        "mixed.c",
        "clang-22 -c -O2 -flto=thin --target=aarch64-linux-android -march=armv8.5-a+memtag -ffreestanding -fsanitize=memtag-stack",
    ),
    ("cpp-O0", "classes.cpp", "clang++-22 -c -emit-llvm -O0"),
    ("cpp-O0-g", "classes.cpp", "clang++-22 -c -emit-llvm -O0 -g"),
    ("cpp-O2-g", "classes.cpp", "clang++-22 -c -emit-llvm -O2 -g"),
    (
        "cpp-thin",
        "classes.cpp",
        "clang++-22 -c -O2 -flto=thin -fwhole-program-vtables -fvisibility=hidden -fno-split-lto-unit",
    ),
    (
        "cpp-split",
        "classes.cpp",
        "clang++-22 -c -O2 -flto=thin -fsanitize=cfi-vcall -fvisibility=hidden -fno-sanitize-ignorelist",
    ),
    ("cpp-full", "classes.cpp", "clang++-22 -c -O2 -flto=full"),
    ("rust-O0-g", "words.rs", "rustc --crate-type=lib --emit=llvm-bc -g"),
    ("rust-O2-g", "words.rs", "rustc --crate-type=lib --emit=llvm-bc -g -Copt-level=2"),
    (
        "rust-thin",
        "words.rs",
        "rustc --crate-type=lib --emit=obj -Copt-level=2 -Clinker-plugin-lto",
    ),
];

pub(crate) fn folder() -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("bitcode");
    std::fs::create_dir_all(&folder).unwrap();
    folder
}

pub(crate) fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("conformance/programs").join(name)
}

/// Runs `command`, whose words have single blanks between them, on `input`.
pub(crate) fn run(command: &str, input: &Path, output: &str) -> PathBuf {
    let (mut words, output) = (command.split(' '), folder().join(output));
    tools::output(
        Command::new(words.next().unwrap()).args(words).arg(input).arg("-o").arg(&output),
    );
    output
}

/// A file for each recipe.
pub(crate) static MODULES: LazyLock<Vec<PathBuf>> = LazyLock::new(|| {
    RECIPES.map(|(name, file, command)| run(command, &source(file), &format!("{name}.bc"))).into()
});

/// Those, and the indexes that ThinLTO's link step makes of some.
pub(crate) static ALL: LazyLock<Vec<PathBuf>> = LazyLock::new(|| {
    let mut files = MODULES.clone();
    for name in ["profile", "c-thin", "c-stack", "cpp-thin"] {
        let module = folder().join(format!("{name}.bc"));
        files.push(run("llvm-lto-22 -thinlto-action=thinlink", &module, &format!("{name}.index")));
    }
    files.push(run("llvm-as-22", &source("index.ll"), "written.index"));
    files.push(run(
        "llvm-as-22 -combined-index-memprof-context",
        &source("index.ll"),
        "contexts.index",
    ));
    files.push(linked_index(&folder().join("c-cfi.bc")));
    files
});

/// The index of a whole link, which alone names the functions that control-flow integrity checks.
fn linked_index(module: &Path) -> PathBuf {
    let symbols = tools::text(Command::new("llvm-lto2-22").arg("dump-symtab").arg(module));
    let symbols =
        symbols.lines().filter_map(|line| line.split_once(' ')).filter(|it| it.0.contains('-'));
    let resolutions = symbols.map(|(flags, name)| {
        format!("-r={},{name},{}", module.display(), if flags.contains('U') { "" } else { "px" })
    });
    let mut link = Command::new("llvm-lto2-22");
    link.args(["run", "-save-temps", "-O0"]).args(resolutions).arg(module);
    tools::output(link.arg("-o").arg(folder().join("linked")));
    folder().join("linked.index.bc")
}

/// The files that hold one module, each with what `llvm-dis-22` makes of it.
pub(crate) static LISTED: LazyLock<Vec<(PathBuf, Vec<u8>, String)>> = LazyLock::new(|| {
    let is_single =
        |path: &&PathBuf| !["c-cfi.bc", "cpp-split.bc"].iter().any(|it| path.ends_with(it));
    let listed = |path: &PathBuf| (path.clone(), corpus::read(path), llvm_dis(path));
    MODULES.iter().filter(is_single).map(listed).collect()
});

/// The text of all the file's modules. `llvm-dis-22` gives each of several a file of its own.
pub(crate) fn llvm_dis(path: &Path) -> String {
    let folder = tempfile::tempdir().unwrap();
    tools::output(Command::new("llvm-dis-22").arg(path).arg("-o").arg(folder.path().join("text")));
    let mut parts: Vec<_> =
        folder.path().read_dir().unwrap().map(|it| it.unwrap().path()).collect();
    parts.sort();
    parts.iter().map(|part| String::from_utf8_lossy(&corpus::read(part)).into_owned()).collect()
}
