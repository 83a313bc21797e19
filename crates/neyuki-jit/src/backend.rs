//! From Cranelift's IR to executable memory.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::isa::{CallConv, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{Context, ir};
use memmap2::{Mmap, MmapMut};
use neyuki_vm::tier::{HAS_OWN_CONVENTION, NativeCode};

use crate::detour::Detour;

type Compiled = Result<MachineCode, String>;

/// Compiles functions in the order of their submission.
pub struct Backend {
    generator: Generator,
    verifies: bool,
    /// The way to the compiling thread, if there is one. That ends when this is dropped.
    jobs: Option<Sender<ir::Function>>,
    results: (Sender<Compiled>, Receiver<Compiled>),
}

#[derive(Clone)]
struct Generator {
    isa: OwnedTargetIsa,
    detour: Arc<Detour>,
}

/// What a translation must know of the code that it will become.
#[derive(Clone, Copy)]
pub struct Target {
    /// The convention of the VM's routines.
    pub routines: CallConv,
    /// The convention of [`NativeCode`].
    pub scripts: CallConv,
    /// The address of the [`Detour`].
    pub detour: u64,
}

/// One function's code. Its memory is written once, and is executable only afterwards.
pub struct MachineCode {
    memory: Mmap,
    _detour: Arc<Detour>,
    pub time: Duration,
}

impl Backend {
    /// With `is_eager`, functions are verified, and compiled on the calling thread.
    pub fn new(is_eager: bool) -> Result<Self, String> {
        if !cfg!(all(target_pointer_width = "64", target_endian = "little")) {
            return Err("the processor is not supported".into());
        }
        let mut flags = settings::builder();
        for (name, value) in [
            // The optimiser moves each computation down to its uses, and so repeats it after every
            // branch. The translation folds and shares values itself.
            ("opt_level", "none"),
            ("enable_verifier", "false"),
            ("unwind_info", "false"),
            ("preserve_frame_pointers", "true"),
            ("enable_pinned_reg", if HAS_OWN_CONVENTION { "true" } else { "false" }),
        ] {
            flags.set(name, value).map_err(|error| error.to_string())?;
        }
        let isa = cranelift_native::builder()?
            .finish(settings::Flags::new(flags))
            .map_err(|error| error.to_string())?;
        let (results, detour) = (mpsc::channel(), Arc::<Detour>::default());
        let has_spare_core = thread::available_parallelism().is_ok_and(|cores| cores.get() > 1);
        let generator = Generator { isa, detour };
        let jobs =
            (has_spare_core && !is_eager).then(|| generator.spawn(results.0.clone())).flatten();
        Ok(Self { generator, verifies: is_eager, jobs, results })
    }

    pub fn target(&self) -> Target {
        let routines = self.generator.isa.default_call_conv();
        let scripts = if HAS_OWN_CONVENTION { CallConv::Winch } else { routines };
        Target { routines, scripts, detour: self.generator.detour.address() }
    }

    pub fn submit(&self, function: ir::Function) {
        // Cranelift's own setting would check again after each of its passes, at twice the cost.
        if self.verifies {
            cranelift_codegen::verify_function(&function, &*self.generator.isa)
                .expect("the IR is valid");
        }
        let unsent = match &self.jobs {
            Some(jobs) => jobs.send(function).err().map(|unsent| unsent.0),
            None => Some(function),
        };
        if let Some(function) = unsent {
            self.results
                .0
                .send(self.generator.compile(&mut Context::new(), function))
                .expect("the receiver is beside the sender");
        }
    }

    pub fn take_finished(&self) -> Option<Compiled> {
        self.results.1.try_recv().ok()
    }
}

impl Generator {
    fn spawn(&self, results: Sender<Compiled>) -> Option<Sender<ir::Function>> {
        let ((jobs, queue), generator) = (mpsc::channel(), self.clone());
        let work = move || {
            let mut context = Context::new();
            queue.iter().try_for_each(|job| results.send(generator.compile(&mut context, job)))
        };
        thread::Builder::new().name("neyuki-jit".into()).spawn(work).ok().map(|_| jobs)
    }

    fn compile(&self, context: &mut Context, function: ir::Function) -> Compiled {
        let start = Instant::now();
        self.detour.prepare(self.isa.default_call_conv(), |code| self.assemble(context, code))?;
        let memory = self.assemble(context, function)?;
        Ok(MachineCode { memory, _detour: self.detour.clone(), time: start.elapsed() })
    }

    fn assemble(&self, context: &mut Context, function: ir::Function) -> Result<Mmap, String> {
        context.clear();
        context.func = function;
        // Results are matched to functions by their order, so even a panic must give one.
        let compile = AssertUnwindSafe(|| {
            let compiled = context.compile(&*self.isa, &mut ControlPlane::default());
            compiled.map(drop).map_err(|error| format!("{:?}", error.inner))
        });
        panic::catch_unwind(compile).map_err(|_| "the code generator failed")??;
        let code = context.compiled_code().expect("it has just been compiled");
        if !code.buffer.relocs().is_empty() {
            return Err("the processor lacks an instruction".into());
        }
        let bytes = code.code_buffer();
        let mut memory = MmapMut::map_anon(bytes.len()).map_err(|error| error.to_string())?;
        memory.copy_from_slice(bytes);
        memory.make_exec().map_err(|error| error.to_string())
    }
}

impl MachineCode {
    pub fn size(&self) -> usize {
        self.memory.len()
    }

    pub fn entry(&self) -> NativeCode {
        // SAFETY: the memory starts with a function of this signature and `Target::scripts`.
        unsafe { std::mem::transmute::<*const u8, NativeCode>(self.memory.as_ptr()) }
    }
}
