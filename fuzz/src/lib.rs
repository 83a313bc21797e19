//! What must hold for any input. Each function is a fuzz target, and panics on a finding.
#![forbid(unsafe_code)]

use neyuki_check::{Globals, Scrutiny, check};
use neyuki_compiler::{Program, compile};
use neyuki_syntax::{Arena, Dialect, SourceFile, TokenKind, parse, tokens};
use neyuki_vm::{Error, Vm, native};

const DIALECTS: [Dialect; 2] = [Dialect::Neyuki, Dialect::Lua];
const FUEL: u64 = 20_000;
const MEMORY_LIMIT: usize = 32 << 20;

/// Defines a target's program. Built without `cargo fuzz`, it replays the files that it is given.
#[macro_export]
macro_rules! target {
    ($check:ident) => {
        #[cfg(fuzzing)]
        libfuzzer_sys::fuzz_target!(|input: &[u8]| $crate::$check(input));

        #[cfg(not(fuzzing))]
        fn main() -> std::io::Result<()> {
            std::env::args_os()
                .skip(1)
                .try_for_each(|path| std::fs::read(path).map(|it| $crate::$check(&it)))
        }
    };
}

/// Any text parses and is checked, and every finding can be shown.
pub fn parser(source: &[u8]) {
    let (arena, file) = (Arena::new(), SourceFile::new("fuzz", source));
    for dialect in DIALECTS {
        for finding in check(&parse(&arena, source, dialect), &Globals::default(), Scrutiny::Lints)
        {
            assert!(finding.span.start <= finding.span.end);
            assert!(finding.span.end as usize <= source.len());
            file.render(&finding, false);
        }
    }
}

/// What the compiler emits passes the verifier, and survives being written and read.
pub fn compiler(source: &[u8]) {
    for dialect in DIALECTS {
        match compile(source, "=fuzz", dialect) {
            Ok(program) => {
                let read = Program::from_bytes(&program.to_bytes(false)).expect("it loads");
                assert_eq!(read.to_string(), program.to_string());
                Program::from_bytes(&program.to_bytes(true)).expect("it loads when stripped");
            }
            Err(error) => assert!(!error.diagnostics()[0].message.starts_with("invalid bytecode")),
        }
    }
}

/// Formatting changes no token, and a second run changes nothing.
pub fn formatter(source: &[u8]) {
    for dialect in DIALECTS {
        let Ok(formatted) = neyuki_fmt::format(source, dialect) else { continue };
        assert!(code_tokens(source, dialect).eq(code_tokens(&formatted, dialect)));
        assert_eq!(neyuki_fmt::format(&formatted, dialect), Ok(formatted));
    }
}

/// Bytecode that passes the verifier cannot harm the VM.
pub fn loader(bytes: &[u8]) {
    if let Ok(program) = Program::from_bytes(bytes) {
        run_and_recover(&program, false);
    }
}

/// No program harms the VM, with the debug functions at hand and collections at every chance.
pub fn vm(source: &[u8]) {
    for program in DIALECTS.iter().flat_map(|&dialect| compile(source, "=fuzz", dialect)) {
        // Stress is slow and keeps code from getting hot, so only some inputs get it.
        run_and_recover(&program, source.len().is_multiple_of(4));
    }
}

/// Patterns, formats and JSON take any strings. The input's lines are the arguments.
pub fn library(input: &[u8]) {
    let lines: Vec<_> = input.splitn(3, |&byte| byte == b'\n').collect();
    for dialect in DIALECTS {
        let program =
            compile(include_bytes!("library.lua"), "=library", dialect).expect("it compiles");
        if let Err(Error::Runtime(error)) = run(&sandbox(false), &program, &lines) {
            assert_eq!(error.message, "not enough memory");
        }
    }
}

fn code_tokens(source: &[u8], dialect: Dialect) -> impl Iterator<Item = &[u8]> {
    let code = tokens(source, dialect).filter(|token| token.kind != TokenKind::Comment);
    code.map(|token| &source[token.span.range()])
}

fn run_and_recover(program: &Program, is_stressed: bool) {
    let vm = sandbox(is_stressed);
    let _may_fail = run(&vm, program, &[]);
    let next = compile(b"local t = {} t[1] = t", "=next", program.dialect()).expect("it compiles");
    // A hook or a full heap that the first program left may fail this one too, but not crash it.
    let _may_fail = run(&vm, &next, &[]);
}

fn sandbox(is_stressed: bool) -> Vm {
    let vm = Vm::new();
    vm.enter(|cx| {
        cx.add_library(neyuki_stdlib::pure()).expect("there is memory");
        cx.add_library(neyuki_debug::library(Default::default())).expect("there is memory");
        neyuki_stdlib::redirect_stdout(cx, std::io::sink());
        cx.set_memory_limit(MEMORY_LIMIT);
        cx.set_gc_stress(is_stressed);
    });
    vm
}

fn run(vm: &Vm, program: &Program, arguments: &[&[u8]]) -> Result<(), Error> {
    vm.run(
        |cx| {
            cx.set_fuel(Some(FUEL));
            let arguments = arguments.iter().map(|bytes| Ok(cx.string(bytes)?.into()));
            Ok(cx.call(cx.load(program)?, &arguments.collect::<native::Result<Vec<_>>>()?))
        },
        |_, _| (),
    )
}

#[cfg(test)]
mod tests {
    use std::fs;

    /// Replays each seed, and each with its end cut off at several places.
    fn replay(folder: &str, targets: &[fn(&[u8])]) {
        let seeds: Vec<_> = fs::read_dir(format!("seeds/{folder}")).unwrap().collect();
        assert!(!seeds.is_empty());
        for seed in seeds {
            let seed = fs::read(seed.unwrap().path()).unwrap();
            for length in (0..=seed.len()).rev().step_by(seed.len() / 8 + 1) {
                targets.iter().for_each(|target| target(&seed[..length]));
            }
        }
    }

    #[test]
    fn source_seeds_find_nothing() {
        replay("source", &[super::parser, super::compiler, super::formatter, super::vm]);
    }

    #[test]
    fn bytecode_seeds_find_nothing() {
        replay("bytecode", &[super::loader]);
    }

    #[test]
    fn library_seeds_find_nothing() {
        replay("library", &[super::library]);
    }
}
