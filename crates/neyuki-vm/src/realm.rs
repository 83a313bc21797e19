//! Each dialect has a realm: its globals and its string metatable. One is built on first use.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use neyuki_compiler::Program;
use neyuki_gc::{Trace, Tracer};
use neyuki_messages::Dialect;

use crate::native::Result;
use crate::runtime::Type;
use crate::{Chunk, Closure, Cx, Proto, Table, Value};

/// Functions and values that a VM offers to scripts.
pub trait Library {
    /// Adds the library to the realm of `dialect`, whose globals are `globals`.
    fn install<'gc>(&self, cx: Cx<'gc>, dialect: Dialect, globals: Table<'gc>) -> Result<'gc, ()>;
}

#[derive(Default)]
pub(crate) struct Realms<'gc> {
    /// By dialect. Loading a chunk builds its dialect's.
    pub globals: [Cell<Option<Table<'gc>>>; 2],
    pub string_metatables: [Cell<Option<Table<'gc>>>; 2],
    /// By type, for the types whose values share one.
    metatables: [Cell<Option<Table<'gc>>>; Type::COUNT],
    libraries: RefCell<Vec<Rc<dyn Library>>>,
}

impl Realms<'_> {
    pub fn trace(&self, tracer: &mut Tracer) {
        let tables = self.globals.iter().chain(&self.string_metatables).chain(&self.metatables);
        tables.for_each(|table| table.get().trace(tracer));
    }
}

impl<'gc> Cx<'gc> {
    /// Installs `library` in each realm, now or when that is built.
    pub fn add_library(self, library: impl Library + 'static) -> Result<'gc, ()> {
        let library = Rc::new(library);
        self.realms.libraries.borrow_mut().push(library.clone());
        for dialect in [Dialect::Neyuki, Dialect::Lua] {
            if let Some(globals) = self.existing_globals(dialect) {
                library.install(self, dialect, globals)?;
            }
        }
        Ok(())
    }

    /// The globals of `dialect`, if its realm has been built.
    #[inline(always)]
    pub fn existing_globals(self, dialect: Dialect) -> Option<Table<'gc>> {
        self.realms.globals[dialect as usize].get()
    }

    /// The globals of `dialect`.
    pub fn globals(self, dialect: Dialect) -> Result<'gc, Table<'gc>> {
        if let Some(globals) = self.existing_globals(dialect) {
            return Ok(globals);
        }
        let globals = Table::dictionary(self, 128)?;
        self.realms.globals[dialect as usize].set(Some(globals));
        let libraries = self.realms.libraries.borrow().clone();
        libraries.iter().try_for_each(|library| library.install(self, dialect, globals))?;
        self.add_host_globals(globals)?;
        Ok(globals)
    }

    /// The function that runs `program`.
    pub fn load(self, program: &Program) -> Result<'gc, Closure<'gc>> {
        self.load_chunk(Chunk { program: program.clone(), is_sealed: false })
    }

    /// The function that runs `chunk`. A Lua chunk's first upvalue is the globals.
    pub fn load_chunk(self, chunk: Chunk) -> Result<'gc, Closure<'gc>> {
        let dialect = chunk.program.dialect();
        let globals = self.globals(dialect)?;
        let closure = Closure::new(self, Proto::load(self, chunk)?)?;
        if dialect.is_lua() {
            closure.set_environment(self, globals.into());
        }
        self.note_load(closure.proto());
        Ok(closure)
    }

    /// The metatable of any value, as code of `dialect` sees it.
    #[inline]
    pub fn metatable(self, dialect: Dialect, value: Value<'gc>) -> Option<Table<'gc>> {
        if let Some(table) = value.as_table() {
            table.metatable()
        } else if value.as_string().is_some() {
            self.realms.string_metatables[dialect as usize].get()
        } else if let Some(userdata) = value.as_userdata() {
            userdata.metatable()
        } else {
            self.realms.metatables[value.type_of() as usize].get()
        }
    }

    /// Sets the metatable of a table or userdata, of the strings of a realm, or of a whole type.
    pub fn set_metatable(
        self,
        dialect: Dialect,
        value: Value<'gc>,
        metatable: Option<Table<'gc>>,
    ) -> Result<'gc, ()> {
        if let Some(table) = value.as_table() {
            return table.set_metatable(self, metatable);
        } else if let Some(userdata) = value.as_userdata() {
            userdata.set_metatable(self, metatable);
        } else if value.as_string().is_some() {
            if self.realms.string_metatables[dialect as usize].replace(metatable).is_some() {
                self.inheritance_changed(None);
            }
        } else {
            self.realms.metatables[value.type_of() as usize].set(metatable);
            self.withdraw_all("the metatable of a type was changed");
        }
        Ok(())
    }
}
