//! What the host tells the checker about the world outside the chunk.

use foldhash::{HashMap, HashSet};
use neyuki_syntax::Chunk;
use neyuki_syntax::ast::{Declared, Function, StatementKind};

use crate::kinds::Kinds;

/// The globals that exist before a chunk runs, and the signatures of native functions.
///
/// Neyuki's standard globals are known without being listed here.
///
/// ```
/// use neyuki_check::{Arity, Globals};
///
/// let mut globals: Globals = ["player", "spawn"].into_iter().collect();
/// globals.set_arity("spawn", Arity { required: 1, limit: Some(2) });
/// globals.set_arity("string.rep", Arity { required: 2, limit: Some(3) });
/// ```
#[derive(Clone, Debug, Default)]
pub struct Globals {
    pub(crate) names: HashSet<String>,
    pub(crate) arities: HashMap<String, Arity>,
}

impl Globals {
    /// Records how many arguments the function at `path`, `name` or `library.name`, takes.
    pub fn set_arity(&mut self, path: impl Into<String>, arity: Arity) {
        self.arities.insert(path.into(), arity);
    }

    /// Adds the globals that a file of definitions declares, and the arities of the functions in
    /// its outermost block. A parameter is required if its annotation rules out nil.
    pub fn add_definitions(&mut self, definitions: &Chunk<'_>) {
        let text = |symbol| definitions.names.text(symbol);
        self.names.extend(definitions.declared_globals.iter().map(|&name| text(name).to_owned()));
        for statement in definitions.block.statements {
            let StatementKind::Function(declared) = statement.kind else { continue };
            let name = text(declared.name.symbol);
            let path = match declared.path {
                _ if declared.function.is_method || !self.names.contains(name) => continue,
                [] => name.to_owned(),
                [field] => format!("{name}.{}", text(field.symbol)),
                _ => continue,
            };
            self.set_arity(path, Arity::of(declared.function, is_annotated_as_required));
        }
    }
}

fn is_annotated_as_required(parameter: &Declared<'_>) -> bool {
    parameter.annotation.is_some_and(|it| !Kinds::of_type(it).overlaps(Kinds::NIL))
}

impl<S: Into<String>> FromIterator<S> for Globals {
    fn from_iter<I: IntoIterator<Item = S>>(names: I) -> Self {
        Self { names: names.into_iter().map(Into::into).collect(), ..Self::default() }
    }
}

/// How many arguments a function takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arity {
    /// The fewest.
    pub required: usize,
    /// The most, unless it is variadic.
    pub limit: Option<usize>,
}

impl Arity {
    pub(crate) fn of<'a>(
        Function { parameters, is_variadic, .. }: &Function<'a>,
        is_required: impl Fn(&Declared<'a>) -> bool,
    ) -> Self {
        Self {
            required: parameters.iter().rposition(is_required).map_or(0, |index| index + 1),
            limit: (!is_variadic).then_some(parameters.len()),
        }
    }
}
