//! Translates a function's bytecode to Cranelift's IR.
//!
//! The bytecode is run abstractly, in one pass, on a [`State`] that says what each slot of the VM's
//! stack would hold. Values stay in machine registers, unboxed where their type is known, and are
//! written to the stack only before a call that could look, or on the way out. An inlined call's
//! frame, its header too, is just more such slots, so it needs no rebuilding.
//!
//! - **Guesses** come from the interpreter's feedback. A guard that fails leaves at the last
//!   *checkpoint*, the first instruction since the last side effect, and the interpreter repeats
//!   the work since. Many guards thus share one exit, which need not know their temporaries.
//! - **Objects** start out *virtual*, as a list of values, and are allocated only once something
//!   else could see them.
//! - **Facts** say what has been loaded or checked, and stand until a store may have changed them.
//!   Nothing optimises the IR afterwards, so these and the folding in [`emit`] are what keep work
//!   from being done twice.
//! - **Loops** assume what their header is entered with. If a backward edge disagrees, the
//!   assumption is widened and the pass starts again. An innermost loop that calls nothing is
//!   translated twice, and the second copy relies on the facts of the first. See [`peeling`] and
//!   [`strips`].
//! - **Anything unusual** is left to the VM's own routines, at worst to one step of the
//!   interpreter, so the language's meaning is not repeated here.

mod arithmetic;
mod boxing;
mod calls;
mod comparisons;
mod emit;
mod facts;
mod field_stores;
mod fields;
mod flow;
mod frame_base;
mod guards;
mod inheritance;
mod instructions;
mod integers;
mod intrinsics;
mod item_stores;
mod items;
mod iteration;
mod lookups;
mod loops;
mod merge;
mod objects;
mod overloads;
mod peeling;
mod prologue;
mod returns;
mod sorted_walks;
mod state;
mod stores;
mod strings;
mod strips;
mod table_functions;
mod value;
mod varargs;
mod variables;
mod walks;
mod watches;

use std::ops::Range;
use std::rc::Rc;

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, Block, InstBuilder};
use foldhash::HashMap;
use neyuki_vm::tier::{Draft, Feedback, Script, Trust, Watched, layout, routines};
use neyuki_vm::{Cx, Value};

use crate::backend::Target as Machine;
use emit::routine;
pub use emit::signature;
use facts::{Change, Part};
use flow::Flow;
use guards::Checkpoint;
use loops::{Header, Hints};
use merge::Edge;
use returns::Delivery;
use state::{Open, Slot, State};
use value::{Integer, Type, Val};

/// The slot of the compiled function's first register. Its function and link lie below.
const ROOT: usize = 2;
/// How many arguments a call passes in machine registers.
const REGISTER_ARGUMENTS: usize = 3;
const MAX_PASSES: usize = 12;
/// Cranelift's time and memory grow faster than its input.
const MAX_IR_INSTRUCTIONS: usize = 150_000;

pub struct Translation {
    pub function: ir::Function,
    /// How many slots it uses, from its base.
    pub slots: usize,
    /// How many bytecode instructions went into it.
    pub instructions: usize,
}

/// Control does not get past this point.
struct Ended;

type Reached<T = ()> = Result<T, Ended>;

struct Builder<'a, 'gc> {
    ir: FuncCursor<'a>,
    draft: &'a mut Draft<'gc>,
    cx: Cx<'gc>,
    hints: &'a mut Hints,
    flows: &'a mut HashMap<u64, Option<Rc<Flow>>>,
    machine: Machine,
    /// The address of slot [`ROOT`], as the function starts. See [`frame_base`].
    base: ir::Value,
    /// The function's first parameter.
    given_base: ir::Value,
    state: State<'gc>,
    frame: Frame<'gc>,
    /// The frames that the current one is inlined into.
    callers: Vec<Frame<'gc>>,
    /// What a failed guard is put down to, besides the current instruction.
    trust: Trust,
    /// What holds for a value wherever it is available.
    types: HashMap<ir::Value, Type>,
    facts: facts::Ledger<'gc>,
    unproven: guards::Unproven,
    /// Whether each function, by id, has been seen to yield.
    yielders: HashMap<u64, bool>,
    signatures: HashMap<ir::Signature, ir::SigRef>,
    checkpoints: Vec<Checkpoint<'gc>>,
    /// The blocks that the loops' entries start in.
    entries: Vec<Block>,
    /// The block that returns `LEAVE`.
    leave: Block,
    /// Whether the code is an exit's, where size counts and speed does not.
    is_exiting: bool,
    /// Where every `..` of the function lists its operands.
    joined: Option<ir::StackSlot>,
    counter: Option<strips::Counter<'gc>>,
    objects_made: usize,
    slots_used: usize,
    instructions: usize,
}

/// One function being translated.
struct Frame<'gc> {
    script: Script<'gc>,
    flow: Rc<Flow>,
    /// The slot of the first register.
    base: usize,
    /// The slots of the extra arguments, if they are known.
    varargs: Option<Range<usize>>,
    /// The base that the caller made, which for a variadic function is not its own.
    called_at: usize,
    delivery: Delivery<'gc>,
    index: usize,
    /// The edges into the blocks that are still to come, by first instruction.
    pending: HashMap<usize, Vec<Edge<'gc>>>,
    headers: HashMap<usize, Header<'gc>>,
    /// While an innermost loop is translated, its backward edges.
    repeats: Option<Vec<Edge<'gc>>>,
    returns: Vec<Edge<'gc>>,
}

impl<'gc> Frame<'gc> {
    fn new(script: Script<'gc>, flow: Rc<Flow>, base: usize, delivery: Delivery<'gc>) -> Self {
        let (pending, headers, returns) = Default::default();
        Self {
            script,
            flow,
            base,
            varargs: None,
            called_at: base,
            delivery,
            index: 0,
            pending,
            headers,
            repeats: None,
            returns,
        }
    }
}

/// Translates the function of `draft`, or says why not.
pub fn translate(draft: &mut Draft, machine: Machine) -> Result<Translation, &'static str> {
    let (mut hints, mut flows) = (Hints::default(), HashMap::default());
    let flow = Rc::new(Flow::of(draft.script().function()).ok_or("it is too large")?);
    for _ in 0..MAX_PASSES {
        draft.restart();
        let mut function = ir::Function::new();
        function.signature = signature(machine.scripts, 3 + REGISTER_ARGUMENTS);
        let (slots, instructions) =
            Builder::new(&mut function, draft, &mut hints, &mut flows, flow.clone(), machine)
                .build();
        if function.dfg.num_insts() > MAX_IR_INSTRUCTIONS {
            return Err("it is too large");
        } else if !hints.take_changed() {
            return Ok(Translation { function, slots, instructions });
        }
    }
    Err("the types in its loops do not settle")
}

impl<'a, 'gc> Builder<'a, 'gc> {
    fn new(
        function: &'a mut ir::Function,
        draft: &'a mut Draft<'gc>,
        hints: &'a mut Hints,
        flows: &'a mut HashMap<u64, Option<Rc<Flow>>>,
        flow: Rc<Flow>,
        machine: Machine,
    ) -> Self {
        let (start, leave) = (function.dfg.make_block(), function.dfg.make_block());
        let parameters =
            [(); 3 + REGISTER_ARGUMENTS].map(|()| function.dfg.append_block_param(start, I64));
        function.layout.append_block(start);
        Self {
            ir: FuncCursor::new(function).at_bottom(start),
            cx: draft.cx(),
            frame: Frame::new(draft.script(), flow, ROOT, Delivery::Root),
            draft,
            hints,
            flows,
            machine,
            base: parameters[0],
            given_base: parameters[0],
            state: State::default(),
            callers: Vec::new(),
            trust: Trust::Operands,
            types: HashMap::default(),
            facts: facts::Ledger::default(),
            unproven: guards::Unproven::default(),
            yielders: HashMap::default(),
            signatures: HashMap::default(),
            checkpoints: Vec::new(),
            entries: Vec::new(),
            leave,
            is_exiting: false,
            joined: None,
            counter: None,
            objects_made: 0,
            slots_used: 0,
            instructions: 0,
        }
    }

    /// Returns the numbers of slots used and of instructions translated.
    fn build(mut self) -> (usize, usize) {
        let parameters = self.ir.func.dfg.block_params(self.current_block()).to_vec();
        let (selector, arguments) = (parameters[2], &parameters[3..]);
        let is_entry = self.test(IntCC::SignedLessThan, selector, 0);
        self.find_base(selector);
        let (call, loops, check, body) = (self.block(), self.block(), self.block(), self.block());
        let has_entries = self.frame.flow.has_loops() || self.yields(self.frame.script);
        if has_entries {
            self.branch(is_entry, loops, call);
        } else {
            self.jump(call, &[]);
        }
        self.switch_to(call);
        self.jump(check, &[]);

        self.switch_to(body);
        if self.start_call(parameters[0], selector, arguments).is_ok() {
            self.translate_frame();
        }
        self.finish_exits();
        self.switch_to(check);
        self.check_stack(&parameters, body);
        if has_entries {
            self.switch_to(loops);
            self.choose_entry(selector);
        }
        if self.objects_made > 0 {
            self.draft.note_virtual_objects();
        }
        (self.slots_used - ROOT, self.instructions)
    }

    /// Translates the current frame's blocks, starting from the current state.
    fn translate_frame(&mut self) {
        let (flow, start) = (self.frame.flow.clone(), self.edge());
        self.slots_used = self
            .slots_used
            .max(self.frame.base + usize::from(self.frame.script.function().frame_size));
        self.frame.pending.insert(0, vec![start]);
        for block in flow.blocks() {
            // A block that ends early has dealt with its successors.
            match flow.innermost_loop(block.start) {
                Some(blocks) => {
                    let outer = self.counter.take();
                    self.translate_innermost_loop(blocks).ok();
                    self.counter = outer;
                }
                None => drop(self.translate_block(block.clone())),
            }
        }
    }

    fn translate_block(&mut self, instructions: Range<usize>) -> Reached {
        let edges = self.frame.pending.remove(&instructions.start).unwrap_or_default();
        self.frame.index = instructions.start;
        self.arrive(edges)?;
        if self.callers.is_empty() && self.frame.flow.loop_at(instructions.start).is_some() {
            self.start_loop()?;
            self.counter = self.frame.repeats.as_ref().and_then(|_| self.find_counter());
        }
        self.translate_instructions(instructions)
    }

    /// Goes on from where `edges` meet, at the current instruction.
    fn arrive(&mut self, mut edges: Vec<Edge<'gc>>) -> Reached {
        edges.iter_mut().for_each(|edge| self.frame.forget_dead(&mut edge.state));
        self.merge(edges)
    }

    fn translate_instructions(&mut self, instructions: Range<usize>) -> Reached {
        for index in instructions.clone() {
            self.frame.index = index;
            self.frame.forget_dead(&mut self.state);
            self.limit_objects();
            if index > instructions.start {
                self.come_to(index)?;
            }
            if self.follows_switch() {
                self.start_reentry()?;
            }
            self.checkpoint();
            if self.frame.script.watch_on_jump(index) == Watched::Stopped {
                return Err(self.pause("a jump was watched"));
            } else if !self.frame.script.has_run(index) {
                return Err(self.exit("code ran for the first time"));
            }
            self.instructions += 1;
            self.translate_instruction(self.frame.script.function().code[index])?;
        }
        Err(self.go_to(instructions.end))
    }

    /// Ends the current path with an edge to instruction `index`.
    fn go_to(&mut self, index: usize) -> Ended {
        if self.come_to(index).is_err() {
            return Ended;
        } else if !self.frame.flow.is_backward(self.frame.index, index) {
            let edge = self.edge();
            self.frame.pending.entry(index).or_default().push(edge);
        } else if let Some(mut repeats) = self.frame.repeats.take() {
            repeats.push(self.edge());
            self.frame.repeats = Some(repeats);
        } else {
            let source = std::mem::replace(&mut self.frame.index, index);
            self.repeat_loop().ok();
            self.frame.index = source;
        }
        Ended
    }

    /// Runs `taken` on the path where `condition` holds, which it must end, and goes on where not.
    fn fork(&mut self, condition: ir::Value, taken: impl FnOnce(&mut Self) -> Reached<Ended>) {
        let (yes, no) = (self.block(), self.block());
        self.branch(condition, yes, no);
        self.follow_both([yes, no], taken);
    }

    /// As [`fork`](Self::fork), where `taken` stays in a loop, and so should take no jump.
    fn fork_inward(
        &mut self,
        condition: ir::Value,
        taken: impl FnOnce(&mut Self) -> Reached<Ended>,
    ) {
        let (yes, no, leaves) = (self.block(), self.block(), self.negate(condition));
        self.branch(leaves, no, yes);
        self.follow_both([yes, no], taken);
    }

    fn follow_both(
        &mut self,
        [yes, no]: [Block; 2],
        taken: impl FnOnce(&mut Self) -> Reached<Ended>,
    ) {
        let state = self.state.clone();
        self.switch_to(yes);
        taken(self).ok();
        self.state = state;
        self.switch_to(no);
    }

    fn feedback(&self) -> Feedback<'gc> {
        self.frame.script.feedback(self.cx, self.frame.index)
    }

    /// How often guesses about the current instruction's operands have been wrong.
    fn failures(&self) -> u8 {
        self.frame.script.failures(self.frame.index, Trust::Operands)
    }

    fn is_lua(&self) -> bool {
        self.frame.script.dialect().is_lua()
    }

    /// The dialect, as routines take it.
    fn dialect(&mut self) -> ir::Value {
        self.word(self.is_lua().into())
    }
}
