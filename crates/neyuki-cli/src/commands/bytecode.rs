//! `neyuki compile` and `neyuki disasm`.

use std::fs;

use neyuki_check::Globals;
use neyuki_messages::command;

use crate::arguments::{Compile, Disasm};
use crate::exit::Result;
use crate::files;
use crate::source::Source;

pub fn compile(Compile { file, out, strip, language }: &Compile) -> Result {
    let program = Source::read(file, language.dialect)?.compile(Some(&Globals::default()))?;
    let out = out.clone().unwrap_or_else(|| {
        let mut out = file.clone();
        out.as_mut_os_string().push("b");
        out
    });
    if fs::canonicalize(&out).is_ok_and(|out| fs::canonicalize(file).is_ok_and(|it| it == out)) {
        return Err(command::output_is_input(file.display()).into());
    }
    let bytes = program.to_bytes(*strip);
    files::write(&out, &bytes)?;
    let (file, out, size) = (file.display(), out.display(), bytes.len());
    files::print(format!("compiled {file} -> {out} ({size} bytes)\n"))
}

pub fn disasm(Disasm { file, language }: &Disasm) -> Result {
    files::print(Source::read(file, language.dialect)?.compile(None)?.to_string())
}
