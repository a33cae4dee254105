//! Real files from outside the project. A missing one is a failure, never a skip.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// The file or folder that the environment variable `name` points to.
///
/// # Panics
///
/// If the variable is not set, or nothing is there.
pub fn path_from_env(name: &str) -> PathBuf {
    let value = env::var_os(name).unwrap_or_else(|| panic!("set {name}; see docs/testing.md"));
    // Cargo runs a test in its package's folder, and people give paths from the workspace's.
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(value);
    assert!(path.exists(), "{name} points to {}, which does not exist", path.display());
    path
}

/// A path inside the corpus folder.
pub fn path(relative: impl AsRef<Path>) -> PathBuf {
    path_from_env("OPCODEC_CORPUS").join(relative)
}

/// A file's bytes.
///
/// # Panics
///
/// If it cannot be read.
pub fn read(path: &Path) -> Vec<u8> {
    fs::read(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

/// The rows of a tab-separated manifest in the corpus, each by column name.
///
/// # Panics
///
/// If it is missing or has no rows.
pub fn manifest(relative: &str) -> Vec<HashMap<String, String>> {
    let text = String::from_utf8(read(&path(relative))).expect("a manifest is UTF-8");
    let mut lines = text.lines().map(|line| line.split('\t').map(str::to_owned));
    let columns: Vec<String> = lines.next().into_iter().flatten().collect();
    let rows: Vec<_> = lines.map(|cells| columns.iter().cloned().zip(cells).collect()).collect();
    assert!(!rows.is_empty(), "{relative} has no rows");
    rows
}

/// The corpus's SPIR-V modules, each with the instruction count that its manifest gives.
pub fn spirv_modules() -> Vec<(PathBuf, usize)> {
    let rows =
        manifest("spirv/MANIFEST.tsv").into_iter().filter(|row| row["path"].starts_with("corpus/"));
    rows.map(|row| {
        (path("spirv").join(&row["path"]), row["instructions"].parse().expect("a count"))
    })
    .collect()
}

/// The two large SPIR-V modules of libclc 15.
pub fn libclc_spirv() -> Vec<PathBuf> {
    let folder = path_from_env("OPCODEC_LIBCLC_15");
    ["spirv-mesa3d-.spv", "spirv64-mesa3d-.spv"].map(|name| folder.join(name)).into()
}

/// The corpus's bitstreams, each with its row of the manifest.
pub fn bitcode_files() -> Vec<(PathBuf, HashMap<String, String>)> {
    let rows = manifest("bitcode/corpus/MANIFEST.tsv").into_iter();
    rows.map(|row| (path("bitcode/corpus").join(&row["path"]), row)).collect()
}

/// The large bitcode modules: libclc 22, ROCm's OpenCL library and Rust's standard library.
pub fn large_bitcode() -> Vec<PathBuf> {
    let folder = path_from_env("OPCODEC_LARGE_BITCODE");
    ["libclc.bc", "rocm.bc", "libstd.bc"].map(|name| folder.join(name)).into()
}

/// WebAssembly modules from npm, the largest first. They are from Go, from Rust with wasm-bindgen, from
/// Emscripten without and with SIMD, and from an early Rust.
pub fn npm_wasm() -> [PathBuf; 5] {
    let files = [
        "esbuild-wasm/esbuild.wasm",
        "@resvg/resvg-wasm/index_bg.wasm",
        "sql.js/dist/sql-wasm.wasm",
        "@jsquash/webp/codec/enc/webp_enc_simd.wasm",
        "source-map/lib/mappings.wasm",
    ];
    files.map(|file| path_from_env("OPCODEC_NODE_MODULES").join(file))
}
