//! `neyuki run --watch`: reloads the functions of each file that changes while the program runs.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use neyuki_syntax::{Arena, parse, read_source};
use neyuki_vm::introspect::{Event, Events, Inspector, Introspect, Observer, Probe, Resume};
use neyuki_vm::{Cx, Dialect};

use crate::checking::check_module;
use crate::report;

const TIME_BETWEEN_LOOKS: Duration = Duration::from_millis(100);

/// Watches the file of every chunk that is loaded from now on.
pub fn start(cx: Cx) {
    let watcher = Watcher { files: BTreeMap::new(), last_look: Instant::now() };
    cx.inspect().attach(Probe::Events(Events::LOAD | Events::POLL), Box::new(watcher));
}

struct Watcher {
    /// By path.
    files: BTreeMap<String, File>,
    last_look: Instant,
}

struct File {
    dialect: Dialect,
    loaded: Option<Version>,
    last_seen: Option<Version>,
}

/// The time of the last change, and the length.
type Version = (SystemTime, u64);

impl<'gc> Observer<Inspector<'gc>> for Watcher {
    fn observe(
        &mut self,
        vm: Inspector<'gc>,
        event: Event<Inspector<'gc>>,
    ) -> Resume<Inspector<'gc>> {
        match event {
            Event::Load(main) => {
                let info = vm.proto_info(main);
                if let Some(path) = info.chunk.strip_prefix('@') {
                    let (dialect, loaded) = (info.dialect, version(path));
                    self.files.insert(path.into(), File { dialect, loaded, last_seen: loaded });
                }
            }
            Event::Poll if self.last_look.elapsed() >= TIME_BETWEEN_LOOKS => {
                self.files.iter_mut().for_each(|(path, file)| file.look(vm.cx(), path));
                self.last_look = Instant::now();
            }
            _ => {}
        }
        Resume::Continue
    }
}

impl File {
    /// A file is read once it has looked the same twice, so never while an editor is writing it.
    fn look(&mut self, cx: Cx, path: &str) {
        let now = version(path);
        let has_settled = std::mem::replace(&mut self.last_seen, now) == now;
        if has_settled && now.is_some() && std::mem::replace(&mut self.loaded, now) != now {
            match reload(cx, path, self.dialect) {
                Ok(()) => report::line(format_args!("reloaded {path}")),
                Err(reason) => report::line(format_args!("kept the old {path}: {reason}")),
            }
        }
    }
}

fn version(path: &str) -> Option<Version> {
    let metadata = fs::metadata(path).ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

fn reload(cx: Cx, path: &str, dialect: Dialect) -> Result<(), String> {
    let source = read_source(Path::new(path)).map_err(|error| error.to_string())?;
    if !dialect.is_lua() {
        check_module(cx, &parse(&Arena::new(), &source, dialect), path)?;
    }
    neyuki_debug::reload(cx, &format!("@{path}"), &source).map(drop).map_err(|it| it.to_string())
}
