//! The command on PDL.

use std::fs;
use std::process::Command;

use tempfile::TempDir;

const PATTERNS: &str = include_str!("../../formats/pdl/tests/data/double_negation.mlir");
const PAYLOAD: &str = r#"%x = "toy.input"() : () -> i32
%y = "toy.neg"(%x) : (i32) -> i32
%z = "toy.neg"(%y) : (i32) -> i32
"toy.output"(%z) : (i32) -> ()
"#;
const REWRITTEN: &str = r#""builtin.module"() ({
  %0 = "toy.input"() : () -> i32
  %1 = "toy.neg"(%0) : (i32) -> i32
  "toy.output"(%0) : (i32) -> ()
}) : () -> ()

"#;
const REPLACE: &str = r#""pdl_interp.replace"(%arg1, %arg0) : (!pdl.operation, !pdl.value) -> ()"#;

/// A folder that holds `patterns` and `payload`.
struct Folder(TempDir);

impl Folder {
    fn new(patterns: &str) -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("patterns", patterns);
        folder.write("payload", PAYLOAD);
        folder
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> Option<Vec<u8>> {
        fs::read(self.0.path().join(name)).ok()
    }

    /// The exit status, standard output and standard error.
    fn opcodec(&self, args: &str) -> (Option<i32>, String, String) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_opcodec"));
        let output = command.args(args.split(' ')).current_dir(&self.0).output().unwrap();
        (
            output.status.code(),
            String::from_utf8(output.stdout).unwrap(),
            String::from_utf8(output.stderr).unwrap(),
        )
    }

    #[track_caller]
    fn succeeds(&self, args: &str) -> String {
        let (status, output, complaint) = self.opcodec(args);
        assert_eq!((status, complaint.as_str()), (Some(0), ""));
        output
    }

    #[track_caller]
    fn fails(&self, args: &str, expected: &str) -> String {
        let (status, output, complaint) = self.opcodec(args);
        assert!(status == Some(1) && complaint.contains(expected), "{status:?}: {complaint}");
        output
    }
}

fn module(name: &str, body: &str) -> String {
    format!("\"builtin.module\"() <{{sym_name = \"{name}\"}}> ({{\n{body}}}) : () -> ()\n")
}

#[test]
fn a_compiled_program_is_checked_counted_listed_and_converted() {
    let folder = Folder::new(PATTERNS);
    assert_eq!(folder.succeeds("pdl compile patterns -o program"), "");
    assert_eq!(folder.succeeds("check program"), "program: ok, 24 instructions, 1 pattern\n");
    let stats: serde_json::Value =
        serde_json::from_str(&folder.succeeds("stats --json program")).unwrap();
    assert_eq!((&stats["format"], &stats["by_name"]["Finalize"]), (&"pdl".into(), &2.into()));
    assert!(folder.succeeds("dis program").contains("ReplaceOp m1"));
    folder.succeeds("convert program -o copy");
    assert_eq!(folder.read("copy"), folder.read("program"));
    folder.write("short", &folder.read("program").unwrap()[..100]);
    folder.fails("check short", "error: short: at byte 0x");
}

#[test]
fn a_listing_is_edited_and_assembled() {
    let folder = Folder::new(PATTERNS);
    folder.succeeds("pdl compile patterns -o program");
    let listing = folder.succeeds("dis program --offsets");
    folder.write("listing", &listing);
    folder.succeeds("asm listing -o copy");
    assert_eq!(folder.read("copy"), folder.read("program"));

    folder.write("listing", listing.replace("toy.neg", "toy.not"));
    folder.succeeds("asm listing -o edited");
    folder.write("payload", PAYLOAD.replace("toy.neg", "toy.not"));
    let result = folder.succeeds("pdl run payload --patterns edited");
    assert_eq!(result, REWRITTEN.replace("toy.neg", "toy.not"));
}

#[test]
fn the_patterns_can_be_text_or_compiled_for_either_version() {
    let folder = Folder::new(PATTERNS);
    folder.succeeds("pdl compile patterns -o new");
    folder.succeeds("pdl compile patterns --llvm 15 -o old");
    assert_ne!(folder.read("old"), folder.read("new"));
    for patterns in ["patterns", "new", "old"] {
        assert_eq!(folder.succeeds(&format!("pdl run payload --patterns {patterns}")), REWRITTEN);
    }
}

#[test]
fn one_file_can_hold_the_patterns_and_the_payload() {
    let folder = Folder::new(PATTERNS);
    let patterns = PATTERNS.replacen("() ({", "() <{sym_name = \"patterns\"}> ({", 1);
    folder.write("both", patterns + &module("ir", PAYLOAD));
    let result = folder.succeeds("pdl run both");
    assert!(
        result.contains("    \"toy.output\"(%0)") && !result.contains("pdl_interp"),
        "{result}"
    );
    let report: serde_json::Value =
        serde_json::from_str(&folder.succeeds("pdl match both")).unwrap();
    let matches = serde_json::json!([{"pattern": 0, "benefit": 1, "args": [{"op": 0, "result": 0}, {"op": 2}]}]);
    assert_eq!(
        report["ops"][2],
        serde_json::json!({"index": 2, "name": "toy.neg", "registered": false, "matches": matches})
    );
}

#[test]
fn names_stay_text_in_the_json() {
    let folder = Folder::new(PATTERNS);
    folder.write("odd", r#""a.\1B\22\\\n"() : () -> ()"#);
    let report = folder.succeeds("pdl match odd --patterns patterns");
    assert!(!report.contains('\x1b'));
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&report).unwrap()["ops"][0]["name"],
        "a.\x1b\"\\\n"
    );
}

#[test]
fn natives_are_there_only_on_request() {
    let call = r#""pdl_interp.apply_rewrite"(%arg1) <{name = "creator"}> : (!pdl.operation) -> !pdl.operation"#;
    let folder = Folder::new(&PATTERNS.replace(REPLACE, &format!("{call}\n{REPLACE}")));
    folder.fails(
        "pdl run payload --patterns patterns",
        "the native rewrite \"creator\" is not registered",
    );
    assert!(
        folder
            .succeeds("pdl run payload --patterns patterns --test-natives")
            .contains("\"test.success\"()")
    );
}

#[test]
fn a_run_that_does_not_converge_says_so() {
    let folder = Folder::new(&PATTERNS.replace(REPLACE, ""));
    let printed =
        folder.fails("pdl run payload --patterns patterns", "does not converge within 10 rounds");
    assert!(printed.contains("\"toy.output\"(%2)"));
    folder.fails(
        "pdl run payload --patterns patterns --max-rewrites 3",
        "does not converge within the limit of 3 rewrites",
    );
}

#[test]
fn an_error_quotes_the_line_of_its_own_file() {
    let folder = Folder::new(
        &PATTERNS.replace(REPLACE, r#""pdl_interp.erase"(%arg1) : (!pdl.operation) -> ()"#),
    );
    assert_eq!(
        folder.fails(
            "pdl run payload --patterns patterns",
            "error: payload: line 3, column 1: rewriter"
        ),
        ""
    );
    folder.write("bad", "\n\"a.b\"(%x) : (i1) -> ()");
    let quotation = "error: bad: line 2, column 7: `%x` is never defined\n 2 | \"a.b\"(%x) : (i1) -> ()\n   |       ^\n";
    for args in ["pdl run bad", "pdl match payload --patterns bad", "pdl compile bad -o program"] {
        folder.fails(args, quotation);
    }
    assert_eq!(folder.read("program"), None);
}

#[test]
fn other_input_is_named_with_its_remedy() {
    let folder = Folder::new(PATTERNS);
    folder.succeeds("pdl compile patterns -o program");
    folder.write("custom", "module @patterns {}");
    folder.write(
        "high",
        module("patterns", "\"pdl.pattern\"() : () -> ()\n") + &module("ir", PAYLOAD),
    );
    folder.write("bare", "\"pdl.pattern\"() : () -> ()");
    folder.write("binary", b"ML\xefR\x0d");
    folder.write("wide", b"\xff\xfe%\0");
    folder.fails(
        "pdl run custom",
        "`mlir-opt --allow-unregistered-dialect --mlir-print-op-generic FILE`",
    );
    folder.fails("pdl run high", "convert-pdl-to-pdl-interp");
    folder.fails("pdl compile bare -o program", "convert-pdl-to-pdl-interp");
    folder.fails("pdl run binary", "this is MLIR bytecode");
    folder.fails("pdl run wide", "the text is not UTF-8");
    folder.fails("pdl run program", "after --patterns");
    folder.fails("pdl run payload", "there is no `module @patterns`");
    folder.fails("pdl run absent", "error: absent: ");
}
