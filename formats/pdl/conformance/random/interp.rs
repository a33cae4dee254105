//! Random matchers written straight in `pdl_interp`, for what MLIR's lowering seldom or never emits.

use fastrand::Rng;

use super::patterns::{operation, typed};
use super::{ATTRIBUTES, KEYS, NAMES, TYPES, chance, pick, some_type};

const OP: &str = "!pdl.operation";
const ATTRIBUTE: &str = "!pdl.attribute";
const TYPE: &str = "!pdl.type";
const VALUE: &str = "!pdl.value";
const TYPE_RANGE: &str = "!pdl.range<type>";
const VALUE_RANGE: &str = "!pdl.range<value>";

/// The entities in scope, none of them null. The first is the root.
type Scope = Vec<(String, &'static str)>;

struct Matcher<'r> {
    rng: &'r mut Rng,
    text: String,
    rewriters: String,
    next: u32,
}

pub(super) fn text(rng: &mut Rng) -> String {
    let mut matcher = Matcher { rng, text: String::new(), rewriters: String::new(), next: 0 };
    let (targets, scope) = (NAMES.map(|_| matcher.fresh('^')), vec![("%root".into(), OP)]);
    matcher.emit(format!(
        "switch_operation_name of %root to {NAMES:?}({}) -> ^end",
        targets.join(", ")
    ));
    for target in targets {
        matcher.label(&target);
        matcher.tree(scope.clone(), "^end", 7);
    }
    let Matcher { text, rewriters, .. } = matcher;
    format!(
        "pdl_interp.func @matcher(%root : {OP}) {{\n{text}^end:\npdl_interp.finalize\n}}\n\
         module @rewriters {{\n{rewriters}}}\n"
    )
}

impl Matcher<'_> {
    fn fresh(&mut self, sigil: char) -> String {
        self.next += 1;
        format!("{sigil}n{}", self.next)
    }

    fn emit(&mut self, op: String) {
        self.text += &format!("pdl_interp.{op}\n");
    }

    fn label(&mut self, label: &str) {
        self.text += &format!("{label}:\n");
    }

    /// Fills the current block. Every path ends at `exit`.
    fn tree(&mut self, mut scope: Scope, exit: &str, depth: u32) {
        let (name, ty) =
            if self.rng.bool() { &scope[scope.len() - 1] } else { pick(self.rng, &scope) }.clone();
        let next = self.fresh('^');
        match self.rng.u32(..12) {
            _ if depth == 0 => return self.record(&scope, exit),
            0 | 1 => {
                self.tree(scope.clone(), &next, depth - 1);
                self.label(&next);
            }
            2 | 3 => {
                let (test, other) = (self.test(&scope, &name, ty), self.fresh('^'));
                self.emit(
                    test.replace("FIRST", &next).replace("SECOND", &other).replace("EXIT", exit),
                );
                self.label(&other);
                self.tree(scope.clone(), exit, depth / 2);
                self.label(&next);
            }
            4..7 if matches!(ty, VALUE | VALUE_RANGE) => {
                self.for_each_user(scope.clone(), &format!("{name} : {ty}"), &next, depth / 2);
                self.label(&next);
            }
            _ => {
                let Some((getter, ty)) = self.getter(&name, ty) else {
                    return self.record(&scope, exit);
                };
                let value = self.fresh('%');
                self.text += &format!("{value} = pdl_interp.{getter}\n");
                self.emit(format!("is_not_null {value} : {ty} -> {next}, {exit}"));
                self.label(&next);
                scope.push((value, ty));
            }
        }
        self.tree(scope, exit, depth - 1);
    }

    fn for_each_user(&mut self, mut scope: Scope, of: &str, done: &str, depth: u32) {
        let (users, user, again) = (self.fresh('%'), self.fresh('%'), self.fresh('^'));
        self.text += &format!("{users} = pdl_interp.get_users of {of}\n");
        self.emit(format!("foreach {user} : {OP} in {users} {{"));
        scope.push((user, OP));
        self.tree(scope, &again, depth);
        self.text += &format!("{again}:\npdl_interp.continue\n}} -> {done}\n");
    }

    fn getter(&mut self, of: &str, ty: &str) -> Option<(String, &'static str)> {
        let index = *pick(self.rng, &[0, 0, 0, 0, 0, 1, 1, 2, 3, 5]);
        let side = pick(self.rng, &["operand", "operand", "result"]);
        Some(match (ty, self.rng.u32(..6)) {
            (OP, 0) => (format!("get_attribute \"{}\" of {of}", pick(self.rng, &KEYS)), ATTRIBUTE),
            (OP, 1) => (format!("get_{side}s of {of} : {VALUE_RANGE}"), VALUE_RANGE),
            (OP, 2) => {
                let ty = pick(self.rng, &[VALUE, VALUE_RANGE]);
                (format!("get_{side}s {index} of {of} : {ty}"), *ty)
            }
            (OP, _) => (format!("get_{side} {index} of {of}"), VALUE),
            (ATTRIBUTE, _) => (format!("get_attribute_type of {of}"), TYPE),
            (VALUE, 0..3) => (format!("get_value_type of {of} : {TYPE}"), TYPE),
            (VALUE_RANGE, 0..3) => (format!("get_value_type of {of} : {TYPE_RANGE}"), TYPE_RANGE),
            (VALUE_RANGE, 3 | 4) => (format!("extract {index} of {of} : {VALUE}"), VALUE),
            (VALUE | VALUE_RANGE, _) => (format!("get_defining_op of {of} : {ty}"), OP),
            (TYPE_RANGE, _) => (format!("extract {index} of {of} : {TYPE}"), TYPE),
            _ => return None,
        })
    }

    /// A test or a switch, with words in place of its successors.
    fn test(&mut self, scope: &Scope, of: &str, ty: &str) -> String {
        let (test, switch) = ("-> FIRST, SECOND", "(FIRST, SECOND) -> EXIT");
        let side = pick(self.rng, &["operand", "result"]);
        let [count, other_count] = [self.rng.u32(..3), self.rng.u32(..3)];
        let [name, other_name] = [pick(self.rng, &NAMES), pick(self.rng, &NAMES)];
        let [value, other_value] = [pick(self.rng, &ATTRIBUTES), pick(self.rng, &ATTRIBUTES)];
        let [one, another] = [some_type(self.rng), *pick(self.rng, &TYPES)];
        match (ty, self.rng.u32(..6)) {
            (OP, 0) => format!("check_operation_name of {of} is {name:?} {test}"),
            (OP, 1) => {
                format!("switch_operation_name of {of} to [{name:?}, {other_name:?}]{switch}")
            }
            (OP, 2) => format!("check_{side}_count of {of} is {count} {test}"),
            (OP, 3) => format!("check_{side}_count of {of} is at_least {count} {test}"),
            (OP, 4) => format!(
                "switch_{side}_count of {of} to dense<[{count}, {other_count}]> : vector<2xi32>{switch}"
            ),
            (ATTRIBUTE, 0..2) => format!("check_attribute {of} is {value} {test}"),
            (ATTRIBUTE, 2..5) => {
                format!("switch_attribute {of} to [{value}, {other_value}]{switch}")
            }
            (TYPE, 0..2) => format!("check_type {of} is {one} {test}"),
            (TYPE, 2..5) => format!("switch_type {of} to [{one}, {another}]{switch}"),
            (TYPE_RANGE, 0..2) => format!("check_types {of} are [{one}] {test}"),
            (TYPE_RANGE, 2..5) => {
                format!("switch_types {of} to [[{one}], [{one}, {another}]]{switch}")
            }
            _ => {
                let alike: Vec<_> = scope.iter().filter(|(_, other)| *other == ty).collect();
                format!("are_equal {of}, {} : {ty} {test}", pick(self.rng, &alike).0)
            }
        }
    }

    /// The rewriter puts an op that no pattern matches in place of the root, with the arguments in it.
    fn record(&mut self, scope: &Scope, exit: &str) {
        let mut args = scope[..1].to_vec();
        args.extend(scope[1..].iter().filter(|_| chance(self.rng, 70)).cloned());
        let (name, benefit) = (self.fresh('@'), self.rng.u32(..4));
        self.emit(format!(
            "record_match @rewriters::{name}({}) : benefit({benefit}), loc([%root]) -> {exit}",
            typed(&args)
        ));
        let of = |types: [&str; 2]| {
            args.iter().filter(|(_, ty)| types.contains(ty)).cloned().collect::<Vec<_>>()
        };
        let attributes: Vec<_> = of([ATTRIBUTE; 2])
            .iter()
            .map(|(arg, _)| format!("\"{}\" = {arg}", &arg[1..]))
            .collect();
        let note = operation("out.note", &[], &attributes, &of([TYPE, TYPE_RANGE]));
        let new = operation(
            &format!("out.{}", &name[1..]),
            &of([VALUE, VALUE_RANGE]),
            &[],
            &[("%types".into(), TYPE_RANGE)],
        );
        let parameters: Vec<_> = args.iter().map(|(arg, ty)| format!("{arg} : {ty}")).collect();
        self.rewriters += &format!(
            "pdl_interp.func {name}({}) {{
               %old = pdl_interp.get_results of %root : {VALUE_RANGE}
               %types = pdl_interp.get_value_type of %old : {TYPE_RANGE}
               %note = pdl_interp.create_operation {note}
               %new = pdl_interp.create_operation {new}
               %values = pdl_interp.get_results of %new : {VALUE_RANGE}
               pdl_interp.replace %root with (%values : {VALUE_RANGE})
               pdl_interp.finalize
             }}\n",
            parameters.join(", ")
        );
    }
}
