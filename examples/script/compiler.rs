//! From a script's text to its file, in one pass on the builder.

use std::collections::HashSet;
use std::error::Error;

use opcodec::{Abs, Body, Builder, File, Instruction, Label, Table};

use super::file::{Constant, ConstantId, Function, FunctionId, Line, Op, OpBuilder, Script};
use super::tokens::{self, Token};

const MOST_DEPTH: usize = 100;

type Outcome<T = ()> = Result<T, Box<dyn Error + Send + Sync>>;

/// A function that is being compiled.
struct Open<'s> {
    code: Builder<Op>,
    constants: Table<ConstantId, Constant<'s>>,
    lines: Vec<(Label, u32)>,
    /// The names of its slots, and of the cells that it captures.
    locals: Vec<&'s str>,
    captures: Vec<&'s str>,
    /// A local of one of these names is kept in a cell.
    shared: HashSet<&'s str>,
    open_tries: usize,
}

#[derive(Default)]
struct Compiled<'s> {
    name: &'s str,
    parameters: u8,
    constants: Table<ConstantId, Constant<'s>>,
    code: Vec<u8>,
    lines: Vec<Line>,
}

enum Variable {
    Local(u8),
    /// This instruction pushes its cell.
    InCell(Op),
    Global(u8),
}

struct Compiler<'s, 't> {
    rest: &'t [Token<'s>],
    line: u32,
    depth: usize,
    current: Open<'s>,
    outer: Vec<Open<'s>>,
    globals: Vec<&'s str>,
    functions: Vec<Compiled<'s>>,
}

/// The file of a script.
///
/// # Errors
///
/// The first mistake, with its line.
pub fn compile(source: &str) -> Outcome<Vec<u8>> {
    let tokens = tokens::split(source);
    let (current, functions) = (Open::new(&tokens), vec![Compiled::default()]);
    let mut compiler = Compiler {
        rest: &tokens,
        line: 1,
        depth: 0,
        current,
        outer: Vec::new(),
        globals: Vec::new(),
        functions,
    };
    compiler.script().map_err(|error| format!("line {}: {error}", compiler.line))?;
    let functions = compiler.functions.iter().map(|it| Function {
        name: it.name,
        parameters: it.parameters,
        constants: it.constants.clone(),
        code: Body::new(&it.code),
        lines: it.lines.clone(),
    });
    Ok(Script { version: 1, functions: Vec::from_iter(functions).into() }.to_bytes()?)
}

fn index_of(names: &[&str], name: &str) -> Option<u8> {
    names.iter().rposition(|it| *it == name).map(|index| index as u8)
}

fn add<'s>(names: &mut Vec<&'s str>, name: &'s str) -> Outcome<u8> {
    let index = u8::try_from(names.len()).ok().filter(|&index| index < u8::MAX);
    names.push(name);
    Ok(index.ok_or("there are over 255 variables")?)
}

impl<'s> Open<'s> {
    fn new(body: &[Token<'s>]) -> Self {
        let (constants, lines, locals, captures) = Default::default();
        let shared = tokens::names_in_inner_functions(body);
        Self { code: Op::builder(), constants, lines, locals, captures, shared, open_tries: 0 }
    }

    fn finish(mut self, name: &'s str, parameters: u8) -> Outcome<Compiled<'s>> {
        self.code.nil().return_();
        let built = self.code.finish_in(&())?;
        let line = |&(label, number)| {
            Some(Line { at: Abs::new(built.position_of(label)? as u32), number })
        };
        let lines = self.lines.iter().filter_map(line).collect();
        Ok(Compiled {
            name,
            parameters,
            constants: self.constants,
            code: built.into_bytes(),
            lines,
        })
    }
}

impl<'s> Compiler<'s, '_> {
    fn script(&mut self) -> Outcome {
        // Functions at the top can call those that come later.
        let mut depth = 0;
        for pair in self.rest.windows(2) {
            depth += i32::from(pair[0].text == "{") - i32::from(pair[0].text == "}");
            if depth == 0 && matches!(pair[0].text, "fn" | "let") && pair[1].is_name() {
                add(&mut self.globals, pair[1].text)?;
            }
        }
        while !self.rest.is_empty() {
            self.statement()?;
        }
        self.functions[0] =
            std::mem::replace(&mut self.current, Open::new(&[])).finish("script", 0)?;
        Ok(())
    }

    fn next(&mut self) -> Outcome<Token<'s>> {
        let token = *self.rest.split_off_first().ok_or("the script ends too early")?;
        self.line = token.line;
        Ok(token)
    }

    fn eat(&mut self, text: &str) -> bool {
        self.rest.first().is_some_and(|it| it.text == text) && self.next().is_ok()
    }

    fn expect(&mut self, text: &str) -> Outcome {
        let found = self.next()?.text;
        if found == text {
            Ok(())
        } else {
            Err(format!("expected `{text}`, found {found:?}").into())
        }
    }

    fn name(&mut self) -> Outcome<&'s str> {
        let token = self.next()?;
        if token.is_name() {
            Ok(token.text)
        } else {
            Err(format!("expected a name, found {:?}", token.text).into())
        }
    }

    /// The builder, for instructions of the line that was read last.
    fn code(&mut self) -> &mut Builder<Op> {
        let Open { code, lines, .. } = &mut self.current;
        if lines.last().is_none_or(|last| last.1 != self.line) {
            lines.push((code.label_here(), self.line));
        }
        code
    }

    fn nested(&mut self, read: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        self.depth += 1;
        if self.depth > MOST_DEPTH {
            return Err(format!("this lies over {MOST_DEPTH} deep").into());
        }
        read(self).map(|()| self.depth -= 1)
    }

    /// A block whose first variable can be on the stack already.
    fn block(&mut self, first: Option<&'s str>) -> Outcome {
        let outer = self.current.locals.len();
        first.map_or(Ok(()), |name| self.declare(name))?;
        self.expect("{")?;
        while !self.eat("}") {
            self.nested(Self::statement)?;
        }
        if let count @ 1.. = self.current.locals.split_off(outer).len() {
            self.code().pop(count as u8);
        }
        Ok(())
    }

    /// Makes the top of the stack the variable `name`.
    fn declare(&mut self, name: &'s str) -> Outcome {
        if self.current.shared.contains(name) {
            self.code().new_cell();
        }
        add(&mut self.current.locals, name).map(drop)
    }

    fn statement(&mut self) -> Outcome {
        let ahead = self.rest;
        match ahead {
            [Token { text: "fn", .. }, name, ..] if name.is_name() => {
                let (_, name) = (self.next()?, self.name()?);
                // It is declared first, so that it can call itself.
                if self.depth > 0 {
                    self.code().nil();
                    self.declare(name)?;
                }
                self.function(name)?;
                return self.assign(name);
            }
            _ if self.eat("if") => return self.conditional(),
            _ if self.eat("while") => return self.repetition(),
            _ if self.eat("try") => return self.attempt(),
            _ if self.eat("let") => {
                let name = self.name()?;
                self.expect("=").and_then(|()| self.expression())?;
                if self.depth > 0 { self.declare(name) } else { self.assign(name) }?;
            }
            [name, Token { text: "=", .. }, ..] if name.is_name() => {
                let (name, _) = (self.name()?, self.next()?);
                self.expression().and_then(|()| self.assign(name))?;
            }
            _ => {
                let keywords = [("return", Op::Return), ("throw", Op::Throw), ("print", Op::Print)];
                let last =
                    keywords.into_iter().find(|it| self.eat(it.0)).map_or(Op::Pop(1), |it| it.1);
                self.expression()?;
                for _ in 0..if last == Op::Return { self.current.open_tries } else { 0 } {
                    self.code().end_try();
                }
                self.code().emit(&last);
            }
        }
        self.expect(";")
    }

    fn conditional(&mut self) -> Outcome {
        self.expression()?;
        let otherwise = self.code().new_label();
        self.code().jump_unless(otherwise);
        self.block(None)?;
        if !self.eat("else") {
            self.code().bind_label(otherwise);
            return Ok(());
        }
        let end = self.code().new_label();
        self.code().jump(end).bind_label(otherwise);
        self.block(None)?;
        self.code().bind_label(end);
        Ok(())
    }

    fn repetition(&mut self) -> Outcome {
        let (top, end) = (self.code().label_here(), self.code().new_label());
        self.expression()?;
        self.code().jump_unless(end);
        self.block(None)?;
        self.code().jump(top).bind_label(end);
        Ok(())
    }

    fn attempt(&mut self) -> Outcome {
        let (handler, end) = (self.code().new_label(), self.code().new_label());
        self.code().try_(handler);
        self.current.open_tries += 1;
        self.block(None)?;
        self.current.open_tries -= 1;
        self.code().end_try().jump(end).bind_label(handler);
        let caught = self.expect("catch").and_then(|()| self.name())?;
        self.block(Some(caught))?;
        self.code().bind_label(end);
        Ok(())
    }

    /// Reads parameters and a body, and pushes their closure.
    fn function(&mut self, name: &'s str) -> Outcome {
        let mut parameters = Vec::new();
        self.list(|compiler| add(&mut parameters, compiler.name()?).map(drop))?;
        let inner = Open {
            locals: parameters.clone(),
            ..Open::new(self.rest.get(1..).unwrap_or_default())
        };
        self.outer.push(std::mem::replace(&mut self.current, inner));
        for (slot, parameter) in (0..).zip(&parameters) {
            if self.current.shared.contains(parameter) {
                self.code().get(slot).new_cell().set(slot);
            }
        }
        self.block(None)?;
        let inner = std::mem::replace(&mut self.current, self.outer.pop().expect("it was pushed"));
        let (captures, function) =
            (inner.captures.clone(), FunctionId(self.functions.len().try_into()?));
        self.functions.push(inner.finish(name, parameters.len() as u8)?);
        for name in &captures {
            if let Variable::InCell(cell) = self.variable(name)? {
                self.code().emit(&cell);
            }
        }
        self.code().closure(function, captures.len() as u8);
        Ok(())
    }

    /// Reads items between commas in brackets, and counts them.
    fn list(&mut self, mut item: impl FnMut(&mut Self) -> Outcome) -> Outcome<usize> {
        let mut count = 0;
        self.expect("(")?;
        while !self.eat(")") {
            if count > 0 {
                self.expect(",")?;
            }
            item(self)?;
            count += 1;
        }
        Ok(count)
    }

    fn variable(&mut self, name: &'s str) -> Outcome<Variable> {
        let Open { locals, captures, shared, .. } = &mut self.current;
        Ok(match index_of(locals, name) {
            Some(slot) if shared.contains(name) => Variable::InCell(Op::Get(slot)),
            Some(slot) => Variable::Local(slot),
            None if self.outer.iter().any(|it| it.locals.contains(&name)) => Variable::InCell(
                Op::Captured(index_of(captures, name).map_or_else(|| add(captures, name), Ok)?),
            ),
            None => Variable::Global(
                index_of(&self.globals, name).ok_or(format!("`{name}` is not defined"))?,
            ),
        })
    }

    fn assign(&mut self, name: &'s str) -> Outcome {
        match self.variable(name)? {
            Variable::Local(slot) => self.code().set(slot),
            Variable::InCell(cell) => self.code().emit(&cell).store(),
            Variable::Global(index) => self.code().set_global(index),
        };
        Ok(())
    }

    fn expression(&mut self) -> Outcome {
        const LEVELS: [[(&str, Op); 2]; 3] = [
            [("<", Op::Less), ("==", Op::Equal)],
            [("+", Op::Add), ("-", Op::Subtract)],
            [("*", Op::Multiply), ("/", Op::Divide)],
        ];
        self.nested(|compiler| compiler.operations(&LEVELS))
    }

    fn operations(&mut self, levels: &[[(&str, Op); 2]]) -> Outcome {
        let [operators, tighter @ ..] = levels else { return self.calls() };
        self.operations(tighter)?;
        while let Some((_, op)) = operators.iter().find(|it| self.eat(it.0)) {
            self.operations(tighter)?;
            self.code().emit(op);
        }
        Ok(())
    }

    fn calls(&mut self) -> Outcome {
        self.operand()?;
        while self.rest.first().is_some_and(|it| it.text == "(") {
            let count =
                self.list(Self::expression)?.try_into().or(Err("there are over 255 arguments"))?;
            self.code().call(count);
        }
        Ok(())
    }

    fn operand(&mut self) -> Outcome {
        let token = self.next()?;
        let op = match token.text {
            "(" => return self.expression().and_then(|()| self.expect(")")),
            "fn" => return self.function("fn"),
            "nil" => Op::Nil,
            name if token.is_name() => match self.variable(name)? {
                Variable::Local(slot) => Op::Get(slot),
                Variable::Global(index) => Op::GetGlobal(index),
                Variable::InCell(cell) => {
                    self.code().emit(&cell);
                    Op::Load
                }
            },
            text if let Ok(small) = text.parse() => Op::Integer(small),
            text if let Ok(large) = text.parse() => {
                Op::Constant(self.current.constants.intern(Constant::Integer(large))?)
            }
            text if let Some(inside) =
                text.strip_prefix('"').and_then(|it| it.strip_suffix('"')) =>
            {
                Op::Constant(self.current.constants.intern(Constant::Text(inside))?)
            }
            text => return Err(format!("expected a value, found {text:?}").into()),
        };
        self.code().emit(&op);
        Ok(())
    }
}
