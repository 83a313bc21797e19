//! The standard output, whose one buffer every function that writes to it shares.

use std::cell::RefCell;
use std::io::{self, BufWriter, IsTerminal, Stdout, Write};

use neyuki_vm::Cx;

struct Output {
    writer: RefCell<BufWriter<Stdout>>,
    is_terminal: bool,
}

impl Default for Output {
    fn default() -> Self {
        let writer = RefCell::new(BufWriter::with_capacity(1 << 16, io::stdout()));
        Self { writer, is_terminal: io::stdout().is_terminal() }
    }
}

/// Writes out what scripts have printed. A host calls this before it prints or exits.
pub fn flush(cx: Cx) -> io::Result<()> {
    cx.data::<Output>().writer.borrow_mut().flush()
}

/// Adds `bytes` to the standard output. A terminal shows them at once.
pub(crate) fn write_stdout<'gc>(cx: Cx<'gc>, bytes: &[u8]) -> neyuki_vm::native::Result<'gc, ()> {
    let output = cx.data::<Output>();
    let mut writer = output.writer.borrow_mut();
    let written = writer.write_all(bytes);
    let written = written.and_then(|()| if output.is_terminal { writer.flush() } else { Ok(()) });
    written.map_err(|_| neyuki_vm::Stop::Exit(1).into())
}
