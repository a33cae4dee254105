//! `!DIExpression`, which is spelled out wherever it is used.

use super::dwarf::ENCODINGS;
use crate::Node;
use crate::print::keywords::Keywords;
use crate::print::printer::Printer;

const DEREF: u64 = 0x06;
pub(in crate::print) const CONSTU: u64 = 0x10;
const CONSTS: u64 = 0x11;
const SWAP: u64 = 0x16;
const MINUS: u64 = 0x1c;
const PLUS: u64 = 0x22;
const PLUS_UCONST: u64 = 0x23;
const BIT_PIECE: u64 = 0x9d;
pub(in crate::print) const STACK_VALUE: u64 = 0x9f;
const FRAGMENT: u64 = 0x1000;
const CONVERT: u64 = 0x1001;
const ENTRY_VALUE: u64 = 0x1003;
const ARG: u64 = 0x1005;

/// The operations that do not come in a run of 32.
#[rustfmt::skip]
const OPERATIONS: Keywords = Keywords("DW_OP_", &[
    (0x03, "addr - - deref - const1u const1s const2u const2s const4u const4s const8u const8s constu \
        consts dup drop over pick swap rot xderef abs and div minus mod mul neg not or plus \
        plus_uconst shl shr shra xor bra eq ge gt le lt ne skip"),
    (0x90, "regx fbreg bregx piece deref_size xderef_size nop push_object_address call2 call4 \
        call_ref form_tls_address call_frame_cfa bit_piece implicit_value stack_value \
        implicit_pointer addrx constx entry_value const_type regval_type deref_type xderef_type \
        convert reinterpret"),
    (FRAGMENT, "LLVM_fragment LLVM_convert LLVM_tag_offset LLVM_entry_value LLVM_implicit_pointer \
        LLVM_arg LLVM_extract_bits_sext LLVM_extract_bits_zext"),
]);

fn name(operation: u64) -> Option<String> {
    match operation {
        0x30..0x50 => Some(format!("lit{}", operation - 0x30)),
        0x50..0x70 => Some(format!("reg{}", operation - 0x50)),
        0x70..0x90 => Some(format!("breg{}", operation - 0x70)),
        _ => OPERATIONS.get(operation).map(String::from),
    }
}

fn is_allowed(operation: u64) -> bool {
    matches!(operation, DEREF | CONSTU..=0x12 | 0x14 | 0x17..=0x27 | 0x29..=0x2e | 0x30)
        || matches!(operation, 0x90 | 0x92 | 0x94 | 0x97 | CONVERT..=0x1007)
}

fn argument_count(operation: u64) -> usize {
    match operation {
        0x92 | FRAGMENT | CONVERT | 0x1006 | 0x1007 => 2,
        CONSTU | CONSTS | PLUS_UCONST | 0x70..=0x90 | 0x94 | 0x1002 | ENTRY_VALUE | ARG => 1,
        _ => 0,
    }
}

/// Each operation's name, code and arguments, if LLVM holds the expression to be valid.
fn operations(elements: &[u64]) -> Option<Vec<(String, u64, &[u64])>> {
    let (mut all, mut rest) = (Vec::new(), elements);
    // LLVM checks nothing after a register.
    let mut has_register = false;
    while let Some((&operation, after)) = rest.split_first() {
        let before = &elements[..elements.len() - rest.len()];
        let arguments;
        (arguments, rest) = after.split_at_checked(argument_count(operation))?;
        let is_in_place = match operation {
            FRAGMENT => rest.is_empty(),
            STACK_VALUE => matches!(rest, [] | [FRAGMENT, ..]),
            SWAP => elements.len() > 1,
            ENTRY_VALUE => matches!(before, [] | [ARG, 0]) && arguments == [1],
            _ => is_allowed(operation),
        };
        has_register |= (0x50..0x90).contains(&operation);
        all.push((name(operation).filter(|_| is_in_place || has_register)?, operation, arguments));
    }
    Some(all)
}

/// The elements of an expression, with today's meaning.
pub(in crate::print) fn elements(node: Node<'_>) -> Vec<u64> {
    let mut words = node.packed().map(|(_, word)| word);
    let version = words.next().unwrap_or(0) >> 1;
    let mut elements = Vec::from_iter(words);
    if let (0, [.., piece @ BIT_PIECE, _, _]) = (version, &mut elements[..]) {
        *piece = FRAGMENT;
    }
    // A leading `deref` once applied last.
    if version < 2 && elements.first() == Some(&DEREF) {
        let end = elements.len() - if matches!(elements[..], [.., FRAGMENT, _, _]) { 3 } else { 0 };
        elements[..end].rotate_left(1);
    }
    if version < 3 { with_operands_on_stack(&elements) } else { elements }
}

/// `plus` and `minus` once had an argument.
fn with_operands_on_stack(mut old: &[u64]) -> Vec<u64> {
    let mut new = Vec::new();
    while let Some((&operation, rest)) = old.split_first() {
        let count = match operation {
            CONSTU | MINUS | PLUS => 1,
            FRAGMENT => 2,
            _ => 0,
        };
        let arguments;
        (arguments, old) = rest.split_at(count.min(rest.len()));
        new.push(match operation {
            PLUS => PLUS_UCONST,
            MINUS => CONSTU,
            _ => operation,
        });
        new.extend(arguments);
        new.extend((operation == MINUS).then_some(MINUS));
    }
    new
}

/// The elements of an old expression that starts with `deref` even today, without that.
pub(in crate::print) fn without_old_deref(node: Node<'_>) -> Option<Vec<u64>> {
    let is_old = node.packed().next()?.1 >> 1 < 2;
    is_old.then(|| elements(node))?.strip_prefix(&[DEREF]).map(<[u64]>::to_vec)
}

pub(super) fn signed_constant(node: Node<'_>) -> Option<i64> {
    match elements(node)[..] {
        [CONSTS, value] | [CONSTS, value, STACK_VALUE] => Some(value as i64),
        [CONSTS, value, STACK_VALUE, FRAGMENT, _, _] => Some(value as i64),
        _ => None,
    }
}

impl Printer<'_> {
    pub(super) fn debug_expression(&mut self, node: Node<'_>) {
        let elements = elements(node);
        self.out.put("!DIExpression(");
        match operations(&elements) {
            Some(operations) => self.list(operations, |this, (name, operation, arguments)| {
                this.out.put_all(&[OPERATIONS.0, &name]);
                for (index, &argument) in arguments.iter().enumerate() {
                    this.out.put(", ");
                    match (operation, index) {
                        (CONVERT, 1) => this.keyword(ENCODINGS, argument),
                        _ => this.out.number(argument),
                    }
                }
            }),
            None => self.list(&elements, |this, &element| this.out.number(element)),
        }
        self.out.put(")");
    }
}
