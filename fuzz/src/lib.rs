//! What must hold for any input. Each function is a fuzz target, and panics on a finding.
#![forbid(unsafe_code)]

mod sandbox;

use std::sync::LazyLock;

use neyuki_check::{Globals, Scrutiny, check};
use neyuki_compiler::{Program, compile};
use neyuki_generator::{Dice, generate, outputs, script};
use neyuki_syntax::{Arena, Dialect, SourceFile, TokenKind, parse, tokens};
use neyuki_vm::Error;
use sandbox::{Mode, Sandbox};

const DIALECTS: [Dialect; 2] = [Dialect::Neyuki, Dialect::Lua];
const FUEL: u64 = 20_000;
const FUEL_TO_FINISH: u64 = 100_000_000;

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

/// Bytecode that passes the verifier cannot harm the VM, in either tier.
pub fn loader(bytes: &[u8]) {
    if let Ok(program) = Program::from_bytes(bytes) {
        run_and_recover(&program, mode_of(bytes));
    }
}

/// No program harms the VM, with the debug functions at hand and collections at every chance.
///
/// An input is source text, unless it starts with a zero byte. The rest then steers the generator,
/// and the program runs under random debug writes.
pub fn vm(input: &[u8]) {
    for dialect in DIALECTS {
        let program = match input {
            [0, choices @ ..] => {
                let seed = choices.iter().copied().map(u64::from).sum::<u64>();
                let meddler = format!("math.randomseed({seed}) {}", include_str!("meddler.lua"));
                Ok(generated(choices, dialect, Some(meddler)))
            }
            source => compile(source, "=fuzz", dialect),
        };
        program.iter().for_each(|program| run_and_recover(program, mode_of(input)));
    }
}

/// The generated program that the input steers to prints the same in each tier.
pub fn tiers(choices: &[u8]) {
    let program = generated(choices, DIALECTS[choices.len() % 2], None);
    let [interpreted, compiled] = [false, true].map(|is_compiled| {
        let sandbox = Sandbox::new(Mode { is_compiled, is_stressed: false });
        sandbox.run(&program, &[], FUEL_TO_FINISH).expect("a generated program ends");
        outputs(&sandbox.into_output()).concat()
    });
    assert_eq!(interpreted, compiled);
}

/// Patterns, formats and JSON take any strings. The input's lines are the arguments.
pub fn library(input: &[u8]) {
    static PROGRAMS: LazyLock<[Program; 2]> = LazyLock::new(|| {
        let source = include_bytes!("library.lua");
        DIALECTS.map(|dialect| compile(source, "=library", dialect).expect("it compiles"))
    });
    let lines: Vec<_> = input.splitn(3, |&byte| byte == b'\n').collect();
    for program in &*PROGRAMS {
        if let Err(Error::Runtime(error)) = Sandbox::new(Mode::default()).run(program, &lines, FUEL)
        {
            assert_eq!(error.message, "not enough memory");
        }
    }
}

fn code_tokens(source: &[u8], dialect: Dialect) -> impl Iterator<Item = &[u8]> {
    let code = tokens(source, dialect).filter(|token| token.kind != TokenKind::Comment);
    code.map(|token| &source[token.span.range()])
}

fn generated(choices: &[u8], dialect: Dialect, prelude: Option<String>) -> Program {
    let facts = [if dialect.is_lua() { "lua" } else { "nyk" }, "tiers"];
    let programs: Vec<_> =
        prelude.into_iter().chain([generate(Dice::following(choices), &facts)]).collect();
    compile(script(&programs).as_bytes(), "=fuzz", dialect).expect("the driver compiles")
}

/// Stress and compilation are slow, so only some inputs get them.
fn mode_of(input: &[u8]) -> Mode {
    Mode { is_compiled: input.len().is_multiple_of(3), is_stressed: input.len().is_multiple_of(8) }
}

fn run_and_recover(program: &Program, mode: Mode) {
    let sandbox = Sandbox::new(mode);
    let fuel = if mode.is_stressed { FUEL / 10 } else { FUEL };
    let _may_fail = sandbox.run(program, &[], fuel);
    let next = compile(b"local t = {} t[1] = t", "=next", program.dialect()).expect("it compiles");
    // A hook or a full heap that the first program left may fail this one too, but not crash it.
    let _may_fail = sandbox.run(&next, &[], fuel);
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
    fn choice_seeds_find_nothing() {
        replay("choices", &[super::vm, super::tiers]);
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
