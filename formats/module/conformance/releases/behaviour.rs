//! Programs that an old optimizer changes, if something that is no hint is merely dropped.

use crate::kit::{Bench, JUDGES, Llvm, convert, convert_allowing};

const PRINT: &str = r#"target triple = "x86_64-unknown-linux-gnu"
    @format = constant [4 x i8] c"%d\0A\00"
    declare i32 @printf(ptr, ...)
    define void @print(i32 %n) {
        call i32 (ptr, ...) @printf(ptr @format, i32 %n)
        ret void
    }"#;

/// No number is below the least, whichever `freeze` picks. The flag is in another function.
#[test]
fn a_frozen_value_is_not_known_to_be_in_range() {
    let bench = Bench::new();
    let new = bench.assemble(&format!(
        "{PRINT}
        @least = global i64 -9223372036854775808
        define i64 @before(i64 %n) {{
            %less = sub nsw i64 %n, 1
            ret i64 %less
        }}
        define i32 @main() {{
            %least = load volatile i64, ptr @least
            %poison = call i64 @before(i64 %least)
            %any = freeze i64 %poison
            %is_below = icmp slt i64 %any, %least
            %number = zext i1 %is_below to i32
            call void @print(i32 %number)
            ret i32 0
        }}"
    ));
    bench.assert_prints(&convert(&new).unwrap().bytes, "", "0\n", "freeze");
}

#[test]
fn a_loop_without_effects_still_never_ends() {
    let text = "#include <signal.h>
        #include <sys/time.h>
        #include <unistd.h>
        __attribute__((noinline)) static void wait_while(int busy) { if (busy) for (;;); }
        static void stop(int signal) { write(1, \"waited\\n\", 7); _exit(0); }
        int main(int count, char **words) {
            signal(SIGALRM, stop);
            setitimer(ITIMER_REAL, &(struct itimerval){ .it_value.tv_usec = 50000 }, 0);
            wait_while(count);
        }";
    let bench = Bench::new();
    bench.assert_behaves_alike(&bench.compile("c", "-O1", text), "", "an endless loop");
}

#[test]
fn a_direct_call_of_operator_new_is_made() {
    let bench = Bench::new();
    let text = "#include <new>
        extern \"C\" int puts(const char *);
        int main() {
            std::set_new_handler([] { puts(\"no memory\"); throw std::bad_alloc(); });
            try { operator delete(operator new(~0ul >> 2)); } catch (...) {}
            puts(\"done\");
        }";
    let old = convert(&bench.compile("c++", "-O1", text)).unwrap().bytes;
    bench.assert_prints(&old, "", "no memory\ndone\n", "operator new");
}

#[test]
fn an_inline_variable_with_a_guard_is_initialized_once() {
    let bench = Bench::new();
    let shared = "int count(); inline int first = count();";
    let main = "extern \"C\" int printf(const char *, ...);
        int calls; int count() { return ++calls; }
        int main() { printf(\"%d %d\\n\", first, calls); }";
    let [one, other] = [shared, &format!("{shared}{main}")]
        .map(|text| convert(&bench.compile("c++", "-O1 -std=c++17", text)).unwrap().bytes);
    let object = tempfile::NamedTempFile::with_suffix(".o").unwrap();
    for llvm in JUDGES {
        std::fs::write(
            &object,
            bench.filter(llvm, "llc -relocation-model=pic -filetype=obj", &one),
        )
        .unwrap();
        assert_eq!(bench.run(llvm, "", &other, &[object.path().into()]), "1 1\n");
    }
}

#[test]
fn a_c_library_of_its_own_works_with_the_flag_that_the_refusal_names() {
    let text = "int printf(const char *, ...);
        __attribute__((noinline)) static void copy(char *restrict to, const char *restrict from, long n) {
            for (long i = 0; i < n; i++) to[i] = from[i];
        }
        __attribute__((noinline)) void *memcpy(void *to, const void *from, unsigned long n) {
            copy(to, from, n);
            return to;
        }
        int main(int count, char **words) {
            char text[9];
            return printf(\"%s\\n\", memcpy(text, \"copied\", 6 + count)) < 0;
        }";
    let bench = Bench::new();
    let new = bench.compile("c", "-O1 -ffreestanding", text);
    assert!(convert(&new).is_err());
    let old = convert_allowing(&new, &["no-builtins"]).unwrap().bytes;
    let optimized = |flags| bench.filter(Llvm::V3_8, &format!("opt -O2 {flags}"), &old);
    assert!(bench.text(Llvm::V3_8, "llvm-dis", &optimized("")).contains("llvm.memcpy"));
    let with_flag = optimized("-disable-simplify-libcalls");
    assert_eq!(bench.run(Llvm::V3_8, "", &with_flag, &[]), "copied\n");
}
