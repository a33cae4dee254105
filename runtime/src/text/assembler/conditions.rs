//! The lines that `.if` and its kin choose among.

use core::ops::Range;

use super::Program;
use super::directives::directive_at;
use crate::schema::Directive;
use crate::text::{Cursor, Mistake};

/// An `.if` whose `.endif` has not come.
pub(super) struct Condition {
    pub(super) span: Range<usize>,
    has_else: bool,
}

impl Program {
    /// Reads the rest of an `.if` of any sort, and goes on to the lines that count.
    pub(super) fn open_condition(
        &mut self,
        directive: Directive,
        start: usize,
        cursor: &mut Cursor<'_>,
    ) {
        self.conditions.push(Condition { span: start..cursor.offset(), has_else: false });
        if !self.holds(directive, cursor) {
            self.skip_branches(cursor, true);
        }
    }

    /// Reads an `.else`, `.elseif` or `.endif` after lines that counted.
    pub(super) fn end_branch(
        &mut self,
        directive: Directive,
        start: usize,
        cursor: &mut Cursor<'_>,
    ) -> Result<(), Mistake> {
        if self.conditions.len() <= self.outer_conditions {
            return Err(cursor.mistake(start, "no `.if` comes before this"));
        }
        if self.pass_branch(directive, start, cursor) {
            self.skip_branches(cursor, false);
        }
        Ok(())
    }

    /// Notes the start of a branch, and says whether the condition goes on.
    fn pass_branch(&mut self, directive: Directive, start: usize, cursor: &Cursor<'_>) -> bool {
        let Some(condition) = self.conditions.last_mut().filter(|_| directive != Directive::EndIf)
        else {
            self.conditions.pop();
            return false;
        };
        if core::mem::replace(&mut condition.has_else, directive == Directive::Else) {
            self.blame(cursor.mistake(start, "this comes after the `.else`"));
        }
        true
    }

    /// A mistake is reported here, so that the rest of the condition is still matched up.
    fn holds(&mut self, directive: Directive, cursor: &mut Cursor<'_>) -> bool {
        let value = match directive {
            Directive::IfDefined | Directive::IfUndefined => match cursor.name() {
                [] => Err(cursor.expected("a name")),
                name => Ok(self.is_defined(name) == (directive == Directive::IfDefined)),
            },
            _ => self.number(cursor).map(|number| number != 0),
        };
        let value = value.and_then(|value| cursor.expect_line_end().and(Ok(value)));
        value.unwrap_or_else(|mistake| {
            self.blame(mistake);
            false
        })
    }

    /// Moves to the `.endif`, or to a branch that holds if one `is_wanted`.
    fn skip_branches(&mut self, cursor: &mut Cursor<'_>, is_wanted: bool) {
        let mut depth = 0usize;
        while cursor.next_line() {
            while cursor.label().is_some() {}
            let start = cursor.token_start();
            match directive_at(cursor) {
                Some(Directive::If | Directive::IfDefined | Directive::IfUndefined) => depth += 1,
                Some(Directive::EndIf) if depth > 0 => depth -= 1,
                Some(branch @ (Directive::Else | Directive::ElseIf | Directive::EndIf))
                    if depth == 0 =>
                {
                    let goes_on = self.pass_branch(branch, start, cursor);
                    if !goes_on
                        || is_wanted && (branch == Directive::Else || self.holds(branch, cursor))
                    {
                        return;
                    }
                }
                _ => {}
            }
        }
    }
}
