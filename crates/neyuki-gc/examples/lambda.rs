//! A tiny language with closures, whose environments and call stack live in a collected heap.
//!
//! The interpreter takes a batch of steps per visit, so the heap can collect between batches.

use neyuki_gc::{Gc, GcCell, Heap, Mutation, Rootable, Trace};

/// Code is `'static`, so the collector need not look at it.
enum Term {
    Number(i64),
    /// A variable, by the number of bindings between it and its own.
    Variable(usize),
    /// A function that binds itself as variable 1, and its argument as variable 0.
    Function(&'static Term),
    Call(&'static Term, &'static Term),
    Add(&'static Term, &'static Term),
    /// The second if the first is zero, and otherwise the third.
    IfZero(&'static Term, &'static Term, &'static Term),
}
use Term::*;

/// `(function sum(n) = if n == 0 then 0 else n + sum(n - 1))(100000)`
const SUM: Term = Call(
    &Function(&IfZero(
        &Variable(0),
        &Number(0),
        &Add(&Variable(0), &Call(&Variable(1), &Add(&Variable(0), &Number(-1)))),
    )),
    &Number(100_000),
);

/// A linked list in the heap.
#[derive(Trace)]
struct Link<'gc, T: 'gc>(T, List<'gc, T>);
type List<'gc, T> = Option<Gc<'gc, Link<'gc, T>>>;

fn push<'gc, T: Trace>(mc: Mutation<'gc>, item: T, rest: List<'gc, T>) -> List<'gc, T> {
    Some(Gc::new(mc, Link(item, rest)))
}

#[derive(Clone, Copy, Trace)]
enum Value<'gc> {
    Number(i64),
    Closure(Code<'gc>),
}

/// A term and the values of its variables.
#[derive(Clone, Copy, Trace)]
struct Code<'gc> {
    #[trace(skip)]
    term: &'static Term,
    variables: List<'gc, Value<'gc>>,
}

/// A term that waits for an operand, with its first if it has that already.
#[derive(Clone, Copy, Trace)]
struct Frame<'gc>(Code<'gc>, Option<Value<'gc>>);

#[derive(Clone, Copy, Trace)]
enum State<'gc> {
    Evaluate(Code<'gc>, List<'gc, Frame<'gc>>),
    Return(Value<'gc>, List<'gc, Frame<'gc>>),
}

struct Machine;

impl Rootable for Machine {
    type Root<'gc> = GcCell<State<'gc>>;
}

/// Evaluates a term, collecting between steps.
pub fn main() {
    let mut heap = Heap::<Machine>::new(|_| {
        GcCell::new(State::Evaluate(Code { term: &SUM, variables: None }, None))
    });
    let sum = loop {
        let result = heap.enter(|mc, root| {
            let state = (0..1000).fold(root.get(), |state, _| step(mc, state));
            root.set(mc, root.value(), state);
            if let State::Return(Value::Number(sum), None) = state { Some(sum) } else { None }
        });
        if let Some(sum) = result {
            break sum;
        }
    };
    heap.collect();
    println!("{sum}, with {} bytes left in use", heap.enter(|mc, _| mc.used_bytes()));
    assert_eq!(sum, 5_000_050_000);
}

fn step<'gc>(mc: Mutation<'gc>, state: State<'gc>) -> State<'gc> {
    match state {
        State::Evaluate(code, stack) => evaluate(mc, code, stack),
        State::Return(value, Some(top)) => continue_with(mc, value, top.0, top.1),
        finished => finished,
    }
}

fn evaluate<'gc>(mc: Mutation<'gc>, code: Code<'gc>, stack: List<'gc, Frame<'gc>>) -> State<'gc> {
    match *code.term {
        Number(number) => State::Return(Value::Number(number), stack),
        Variable(index) => {
            let binding = std::iter::successors(code.variables, |link| link.1).nth(index);
            State::Return(binding.expect("the variable is bound").0, stack)
        }
        Function(term) => State::Return(Value::Closure(Code { term, ..code }), stack),
        Call(term, _) | Add(term, _) | IfZero(term, ..) => {
            State::Evaluate(Code { term, ..code }, push(mc, Frame(code, None), stack))
        }
    }
}

fn continue_with<'gc>(
    mc: Mutation<'gc>,
    value: Value<'gc>,
    Frame(code, first): Frame<'gc>,
    stack: List<'gc, Frame<'gc>>,
) -> State<'gc> {
    match (code.term, first, value) {
        (&IfZero(_, term, _), _, Value::Number(0)) | (&IfZero(_, _, term), ..) => {
            State::Evaluate(Code { term, ..code }, stack)
        }
        (&Call(_, term) | &Add(_, term), None, _) => {
            State::Evaluate(Code { term, ..code }, push(mc, Frame(code, Some(value)), stack))
        }
        (Add(..), Some(Value::Number(left)), Value::Number(right)) => {
            State::Return(Value::Number(left + right), stack)
        }
        (Call(..), Some(function @ Value::Closure(body)), _) => {
            let variables = push(mc, value, push(mc, function, body.variables));
            State::Evaluate(Code { variables, ..body }, stack)
        }
        _ => panic!("an operand has the wrong type"),
    }
}
