//! What each instruction does. Calls, returns and exceptions are all [`Flow::Enter`].
//!
//! There is no collector: texts, cells and closures last until the run ends, and have a limit.

use std::fmt::{self, Write};

use opcodec::{Flow, Place, Prepared, Rel, RunError, RunErrorKind, sequences};

use super::file::{Constant, ConstantId, FunctionId, Op, OpHandler, Script};

const STACK_VALUES: usize = 1 << 14;
const MOST_CALLS: usize = 4000;
const MOST_HEAP_BYTES: usize = 1 << 30;
const DAMAGED: Failure = Failure::Fatal(&"the code names what is not there");
const OVERFLOW: Failure = Failure::Fatal(&"the stack is full");

/// With a tag of one byte it is copied in the two parts that it was stored in, which is faster.
#[derive(Debug, Clone, Copy, PartialEq)]
#[repr(u8)]
pub enum Value {
    Nil,
    Integer(i64),
    Text(usize),
    Cell(usize),
    Closure(usize),
}

/// Why a script has ended early. [`Machine::explain`] has the whole story.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Failure {
    Uncaught,
    /// The script can catch it, as a text.
    Fault(&'static &'static str),
    Fatal(&'static &'static str),
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if let Self::Fault(reason) | Self::Fatal(reason) = self {
            reason
        } else {
            "nothing catches this"
        })
    }
}

#[derive(Clone, Copy)]
struct Closure {
    function: u32,
    parameters: u8,
    first_cell: usize,
}

/// A call. That of a caller has the position that it goes on at.
#[derive(Clone, Copy, Default)]
struct Frame {
    function: u32,
    position: u32,
    base: usize,
    first_cell: usize,
}

struct Catcher {
    frame: Frame,
    callers: usize,
    top: usize,
}

pub struct Machine {
    stack: [Value; STACK_VALUES],
    top: usize,
    frame: Frame,
    callers: Vec<Frame>,
    catchers: Vec<Catcher>,
    globals: [Value; 256],
    /// The parameters and the constants of each function.
    functions: Vec<(u8, Vec<Value>)>,
    texts: Vec<String>,
    cells: Vec<Value>,
    closures: Vec<Closure>,
    captures: Vec<Value>,
    heap_bytes: usize,
    thrown: Value,
    /// What the script has printed.
    pub output: String,
}

type Step = Result<Flow<()>, Failure>;

/// The code of a script, with the sequences that `script profile` finds in its programs.
///
/// # Errors
///
/// If the code is damaged.
pub fn prepare(script: &Script<'_>) -> Result<Prepared<Op, Machine>, RunError<Failure>> {
    let mut prepared = Prepared::of_bodies(script.functions.iter().map(|it| it.code.reader()), ())?;
    prepared.fuse(sequences![Op;
        ["Get", "Integer", "Less", "JumpUnless", "Get", "Return"],
        ["Get", "Integer", "Less", "JumpUnless"],
        ["Get", "Integer", "Equal", "JumpUnless"],
        ["Get", "Get", "Less", "JumpUnless"],
        ["Get", "Integer", "AddIntegers", "Set", "Jump"],
        ["GetGlobal", "Get", "Integer", "Subtract", "Call"],
        ["GetGlobal", "Get", "Integer", "Subtract", "Get", "Get", "Call"],
        ["Get", "Integer", "Subtract"],
        ["Get", "Get", "Get", "Call"],
        ["Get", "Get"],
        ["Get", "Call"],
        ["Get", "Return"],
        ["AddIntegers", "Return"],
        ["Captured", "Load", "Integer", "AddIntegers", "Captured", "Store"],
        ["Get", "Captured", "Load", "Get", "Call"],
        ["Captured", "Load", "Subtract", "Return"],
        ["Get", "Captured", "Load", "Multiply", "Return"],
        ["Captured", "Load"],
    ]);
    Ok(prepared)
}

impl Machine {
    pub fn new(script: &Script<'_>) -> Box<Self> {
        let mut texts = Vec::new();
        let mut value = |constant: &Constant<'_>| match *constant {
            Constant::Integer(number) => Value::Integer(number),
            Constant::Text(text) => {
                texts.push(text.to_owned());
                Value::Text(texts.len() - 1)
            }
        };
        let functions = script
            .functions
            .iter()
            .map(|it| (it.parameters, it.constants.iter().map(&mut value).collect()));
        Box::new(Self {
            stack: [Value::Nil; STACK_VALUES],
            top: 0,
            frame: Frame::default(),
            callers: Vec::with_capacity(MOST_CALLS),
            catchers: Vec::new(),
            globals: [Value::Nil; 256],
            functions: functions.collect(),
            texts,
            cells: Vec::new(),
            closures: Vec::new(),
            captures: Vec::new(),
            heap_bytes: 0,
            thrown: Value::Nil,
            output: String::new(),
        })
    }

    /// What has gone wrong, and the line of each of the last calls that led there.
    pub fn explain(&self, script: &Script<'_>, error: &RunError<Failure>) -> String {
        let mut text = match error.kind() {
            RunErrorKind::Handler(Failure::Uncaught) => {
                format!("nothing catches {:?}", self.text(self.thrown))
            }
            _ => error.to_string(),
        };
        let callers = self.callers.iter().rev().map(|it| (it.function, it.position - 1));
        for (body, position) in
            [(error.body(), error.position() as u32)].into_iter().chain(callers).take(20)
        {
            let Some(function) = script.functions.get(FunctionId(body as u16)) else { continue };
            let line = function.lines.iter().rfind(|it| it.at.number() <= Some(position));
            let _ = write!(
                text,
                "\n  in {}, line {}",
                function.name.escape_debug(),
                line.map_or(0, |it| it.number)
            );
        }
        text
    }

    fn text(&self, value: Value) -> String {
        match value {
            Value::Nil => "nil".into(),
            Value::Integer(number) => number.to_string(),
            Value::Text(index) => self.texts[index].clone(),
            Value::Cell(_) | Value::Closure(_) => "a function".into(),
        }
    }

    #[inline(always)]
    fn push(&mut self, value: Value) -> Step {
        *self.stack.get_mut(self.top).ok_or(OVERFLOW)? = value;
        self.top += 1;
        Ok(Flow::Continue)
    }

    #[inline(always)]
    fn take(&mut self) -> Result<Value, Failure> {
        let value = *self.stack.get(self.top.wrapping_sub(1)).ok_or(DAMAGED)?;
        self.top -= 1;
        Ok(value)
    }

    #[inline(always)]
    fn slot(&mut self, slot: u8) -> Result<&mut Value, Failure> {
        self.stack.get_mut(self.frame.base + usize::from(slot)).ok_or(DAMAGED)
    }

    #[inline(always)]
    fn cell(&mut self) -> Result<&mut Value, Failure> {
        let Value::Cell(index) = self.take()? else { return Err(DAMAGED) };
        self.cells.get_mut(index).ok_or(DAMAGED)
    }

    #[inline(always)]
    fn allocate(&mut self, bytes: usize) -> Result<(), Failure> {
        self.heap_bytes += bytes;
        if self.heap_bytes > MOST_HEAP_BYTES {
            Err(Failure::Fatal(&"the memory is full"))
        } else {
            Ok(())
        }
    }

    fn new_text(&mut self, text: String) -> Result<Value, Failure> {
        self.allocate(text.len() + size_of::<String>())?;
        self.texts.push(text);
        Ok(Value::Text(self.texts.len() - 1))
    }

    #[inline(always)]
    fn resume(&mut self, frame: Frame) -> Step {
        self.frame = frame;
        Ok(Flow::Enter { body: frame.function, position: frame.position.into() })
    }

    fn throw_value(&mut self, value: Value) -> Step {
        self.thrown = value;
        let Catcher { frame, callers, top } = self.catchers.pop().ok_or(Failure::Uncaught)?;
        self.callers.truncate(callers);
        self.top = top;
        self.push(value)?;
        self.resume(frame)
    }

    /// Runs the script. A fault is thrown from here, which keeps calls out of the handlers that can have one.
    ///
    /// # Errors
    ///
    /// If nothing catches what is thrown, or the code is damaged.
    pub fn run(&mut self, code: &mut Prepared<Op, Self>) -> Result<(), RunError<Failure>> {
        loop {
            let Err(error) = code.run(self) else { return Ok(()) };
            let RunErrorKind::Handler(Failure::Fault(message)) = error.kind() else {
                return Err(error);
            };
            match self.new_text((**message).into()).and_then(|text| self.throw_value(text)) {
                Ok(Flow::Enter { body, position }) => code.enter(body, position),
                _ => return Err(error),
            };
        }
    }

    #[inline(always)]
    fn arithmetic(&mut self, operation: impl Fn(i64, i64) -> Option<i64>) -> Step {
        let [Value::Integer(left), Value::Integer(right)] = self.operands()? else {
            return Err(Failure::Fault(&"an operand is no integer"));
        };
        *left = operation(*left, *right)
            .ok_or(Failure::Fault(&"the result is no integer of 64 bits"))?;
        self.top -= 1;
        Ok(Flow::Continue)
    }

    #[inline(always)]
    fn operands(&mut self) -> Result<&mut [Value; 2], Failure> {
        self.stack
            .get_mut(self.top.wrapping_sub(2)..)
            .and_then(<[_]>::first_chunk_mut)
            .ok_or(DAMAGED)
    }

    #[inline(always)]
    fn has_integers(&mut self) -> bool {
        matches!(self.operands(), Ok([Value::Integer(_), Value::Integer(_)]))
    }

    #[inline(never)]
    fn join(&mut self) -> Step {
        let (right, left) = (self.take()?, self.take()?);
        if !matches!((left, right), (Value::Text(_), _) | (_, Value::Text(_))) {
            return Err(Failure::Fault(&"an operand is no integer"));
        }
        let joined = self.new_text(self.text(left) + &self.text(right))?;
        self.push(joined)
    }
}

// `#[inline]` lets a loop in another crate take in the handlers.
impl OpHandler for Machine {
    type Output = ();
    type Error = Failure;

    #[inline(always)]
    fn nil(&mut self, _: Place) -> Step {
        self.push(Value::Nil)
    }

    #[inline(always)]
    fn integer(&mut self, _: Place, number: i8) -> Step {
        self.push(Value::Integer(number.into()))
    }

    #[inline(always)]
    fn constant(&mut self, _: Place, ConstantId(index): ConstantId) -> Step {
        let (_, constants) = self.functions.get(self.frame.function as usize).ok_or(DAMAGED)?;
        self.push(*constants.get(usize::from(index)).ok_or(DAMAGED)?)
    }

    #[inline(always)]
    fn pop(&mut self, _: Place, count: u8) -> Step {
        self.top = self.top.checked_sub(count.into()).ok_or(DAMAGED)?;
        Ok(Flow::Continue)
    }

    #[inline(always)]
    fn get(&mut self, _: Place, slot: u8) -> Step {
        let value = *self.slot(slot)?;
        self.push(value)
    }

    #[inline(always)]
    fn set(&mut self, _: Place, slot: u8) -> Step {
        *self.slot(slot)? = self.take()?;
        Ok(Flow::Continue)
    }

    #[inline(always)]
    fn get_global(&mut self, _: Place, index: u8) -> Step {
        self.push(self.globals[usize::from(index)])
    }

    #[inline(always)]
    fn set_global(&mut self, _: Place, index: u8) -> Step {
        self.globals[usize::from(index)] = self.take()?;
        Ok(Flow::Continue)
    }

    #[inline(always)]
    fn captured(&mut self, _: Place, index: u8) -> Step {
        self.push(*self.captures.get(self.frame.first_cell + usize::from(index)).ok_or(DAMAGED)?)
    }

    fn new_cell(&mut self, _: Place) -> Step {
        let value = self.take()?;
        self.allocate(size_of::<Value>())?;
        self.cells.push(value);
        self.push(Value::Cell(self.cells.len() - 1))
    }

    #[inline(always)]
    fn load(&mut self, _: Place) -> Step {
        let value = *self.cell()?;
        self.push(value)
    }

    #[inline(always)]
    fn store(&mut self, _: Place) -> Step {
        let value = *self.stack.get(self.top.wrapping_sub(2)).ok_or(DAMAGED)?;
        *self.cell()? = value;
        self.take().and(Ok(Flow::Continue))
    }

    fn closure(&mut self, _: Place, FunctionId(function): FunctionId, cells: u8) -> Step {
        let &(parameters, _) = self.functions.get(usize::from(function)).ok_or(DAMAGED)?;
        let first = self.top.checked_sub(cells.into()).ok_or(DAMAGED)?;
        self.allocate(size_of::<Value>() * (usize::from(cells) + 1))?;
        self.closures.push(Closure {
            function: function.into(),
            parameters,
            first_cell: self.captures.len(),
        });
        self.captures.extend(&self.stack[first..self.top]);
        self.top = first;
        self.push(Value::Closure(self.closures.len() - 1))
    }

    #[inline(always)]
    fn add(&mut self, at: Place) -> Step {
        if !self.has_integers() {
            return self.join().and(Ok(Flow::Continue));
        }
        self.arithmetic(i64::checked_add).map(|_| at.replace(&Op::AddIntegers))
    }

    #[inline(always)]
    fn add_integers(&mut self, at: Place) -> Step {
        if self.has_integers() {
            return self.arithmetic(i64::checked_add);
        }
        self.join().map(|_| at.replace(&Op::Add))
    }

    #[inline(always)]
    fn subtract(&mut self, _: Place) -> Step {
        self.arithmetic(i64::checked_sub)
    }

    #[inline(always)]
    fn multiply(&mut self, _: Place) -> Step {
        self.arithmetic(i64::checked_mul)
    }

    #[inline(always)]
    fn divide(&mut self, _: Place) -> Step {
        self.arithmetic(i64::checked_div)
    }

    #[inline(always)]
    fn less(&mut self, _: Place) -> Step {
        self.arithmetic(|left, right| Some((left < right).into()))
    }

    #[inline(always)]
    fn equal(&mut self, _: Place) -> Step {
        let is_equal = match (self.take()?, self.take()?) {
            (Value::Text(right), Value::Text(left)) => {
                self.texts.get(left) == self.texts.get(right)
            }
            (right, left) => left == right,
        };
        self.push(Value::Integer(is_equal.into()))
    }

    #[inline(always)]
    fn jump(&mut self, at: Place, to: Rel<i16>) -> Step {
        Ok(at.jump(to))
    }

    #[inline(always)]
    fn jump_unless(&mut self, at: Place, to: Rel<i16>) -> Step {
        Ok(if matches!(self.take()?, Value::Nil | Value::Integer(0)) {
            at.jump(to)
        } else {
            Flow::Continue
        })
    }

    #[inline(always)]
    fn call(&mut self, at: Place, arguments: u8) -> Step {
        let base = self.top.wrapping_sub(arguments.into());
        let Value::Closure(index) = *self.stack.get(base.wrapping_sub(1)).ok_or(DAMAGED)? else {
            return Err(Failure::Fault(&"it is no function"));
        };
        let Closure { function, parameters, first_cell } =
            *self.closures.get(index).ok_or(DAMAGED)?;
        if parameters != arguments {
            return Err(Failure::Fault(&"it takes another number of arguments"));
        }
        if self.callers.len() == self.callers.capacity() {
            return Err(OVERFLOW);
        }
        self.callers.push(Frame { position: at.end() as u32, ..self.frame });
        self.resume(Frame { function, position: 0, base, first_cell })
    }

    #[inline(always)]
    fn return_(&mut self, _: Place) -> Step {
        let result = self.take()?;
        let Some(caller) = self.callers.pop() else { return Ok(Flow::Stop(())) };
        *self.stack.get_mut(self.frame.base.wrapping_sub(1)).ok_or(DAMAGED)? = result;
        self.top = self.frame.base;
        self.resume(caller)
    }

    fn try_(&mut self, at: Place, handler: Rel<i16>) -> Step {
        if self.catchers.len() == STACK_VALUES {
            return Err(OVERFLOW);
        }
        let frame = Frame { position: handler.resolve(at).ok_or(DAMAGED)? as u32, ..self.frame };
        self.catchers.push(Catcher { frame, callers: self.callers.len(), top: self.top });
        Ok(Flow::Continue)
    }

    #[inline(always)]
    fn end_try(&mut self, _: Place) -> Step {
        self.catchers.pop().map(|_| Flow::Continue).ok_or(DAMAGED)
    }

    fn throw(&mut self, _: Place) -> Step {
        let value = self.take()?;
        self.throw_value(value)
    }

    fn print(&mut self, _: Place) -> Step {
        let value = self.take()?;
        let line = self.text(value) + "\n";
        self.allocate(line.len())?;
        self.output += &line;
        Ok(Flow::Continue)
    }
}
