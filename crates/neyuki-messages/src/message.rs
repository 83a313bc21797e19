use std::fmt;

use crate::Dialect;

/// A catalogue entry with its fields filled in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message(Box<Filled>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Filled {
    entry: &'static Entry,
    values: Vec<String>,
}

/// One message of the catalogue.
#[derive(Debug, PartialEq, Eq)]
pub struct Entry {
    pub(crate) path: &'static str,
    pub(crate) doc: &'static str,
    pub(crate) fields: &'static [&'static str],
    /// The shared text, then Lua's where it differs.
    pub(crate) texts: &'static [&'static str],
}

impl Entry {
    /// The entry's name with its section, such as `runtime::not_callable`.
    pub fn name(&self) -> &'static str {
        self.path.trim_start_matches("neyuki_messages::")
    }

    /// The section's name.
    pub fn section(&self) -> &'static str {
        self.name().split("::").next().unwrap_or_default()
    }

    /// Whether `name` is the entry's or its section's.
    pub fn is_named_by(&self, name: &str) -> bool {
        name == self.name() || name == self.section()
    }

    /// What causes the message.
    pub fn cause(&self) -> &'static str {
        self.doc.trim()
    }

    /// The text, with a `{field}` marker wherever a value goes.
    pub fn template(&self, dialect: Dialect) -> &'static str {
        self.texts.get(dialect as usize).unwrap_or(&self.texts[0])
    }
}

impl Message {
    pub(crate) fn new(entry: &'static Entry, values: Vec<String>) -> Self {
        Self(Box::new(Filled { entry, values }))
    }

    /// The catalogue entry that this message fills in.
    pub fn entry(&self) -> &'static Entry {
        self.0.entry
    }

    /// The message as a program of `dialect` sees it.
    pub fn text(&self, dialect: Dialect) -> String {
        let template = crate::proof::observe(self.0.entry, self.0.entry.template(dialect));
        let mut pieces = template.split('{');
        let mut text = String::from(pieces.next().unwrap_or_default());
        for piece in pieces {
            let filled = piece.split_once('}').and_then(|(field, rest)| {
                let index = self.0.entry.fields.iter().position(|known| *known == field)?;
                Some([self.0.values[index].as_str(), rest])
            });
            text.extend(filled.unwrap_or(["{", piece]));
        }
        text
    }
}

/// Shows the Neyuki text.
impl fmt::Display for Message {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text(Dialect::Neyuki))
    }
}

impl std::error::Error for Message {}
