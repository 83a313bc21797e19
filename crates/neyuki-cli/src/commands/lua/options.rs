//! The options of the `lua` command. They take effect in order, and end at the script's name.

use std::ffi::OsString;

use neyuki_messages::{Message, command};

pub const USAGE: &str = "[options] [script [args]]
Options:
  -e code     run 'code'
  -l module   require 'module' into the global of that name
  -l g=module require 'module' into the global 'g'
  -i          start an interactive session after the script
  -v          print the version
  -W          turn warnings on
  -E          ignore LUA_INIT and LUA_PATH
  --          end the options
  -           end the options, and run the standard input";

#[derive(Debug, Default, PartialEq)]
pub struct Options<'a> {
    pub actions: Vec<Action<'a>>,
    pub is_interactive: bool,
    pub shows_version: bool,
    pub ignores_environment: bool,
    /// The index of the script's name among the words.
    pub script: Option<usize>,
}

#[derive(Debug, PartialEq)]
pub enum Action<'a> {
    Execute(&'a [u8]),
    Require { global: &'a [u8], module: &'a [u8] },
    TurnWarningsOn,
}

impl<'a> Options<'a> {
    /// Reads `words` from the index `first` on.
    pub fn parse(words: &'a [OsString], first: usize) -> Result<Self, Message> {
        let mut options = Self::default();
        let mut rest = words.iter().map(|word| word.as_encoded_bytes()).enumerate().skip(first);
        while let Some((index, word)) = rest.next() {
            match word {
                b"-i" => (options.is_interactive, options.shows_version) = (true, true),
                b"-v" => options.shows_version = true,
                b"-E" => options.ignores_environment = true,
                b"-W" => options.actions.push(Action::TurnWarningsOn),
                [b'-', letter @ (b'e' | b'l'), joined @ ..] => {
                    let next = || rest.next().map(|it| it.1).filter(|it| !it.starts_with(b"-"));
                    let value = Some(joined).filter(|joined| !joined.is_empty()).or_else(next);
                    let value = value
                        .ok_or_else(|| command::option_needs_argument(words[index].display()))?;
                    let action = if *letter == b'e' { Action::Execute } else { Action::require };
                    options.actions.push(action(value));
                }
                b"--" => return Ok(Self { script: rest.next().map(|it| it.0), ..options }),
                [b'-', _, ..] => return Err(command::unrecognized_option(words[index].display())),
                _ => return Ok(Self { script: Some(index), ..options }),
            }
        }
        Ok(options)
    }

    /// Whether nothing has been asked for, so that the standard input is the program.
    pub fn is_idle(&self) -> bool {
        let executes = self.actions.iter().any(|action| matches!(action, Action::Execute(_)));
        !executes && !self.shows_version && self.script.is_none()
    }
}

impl<'a> Action<'a> {
    /// `name=module`, or else a module whose name, up to any `-`, is the global's too.
    fn require(value: &'a [u8]) -> Self {
        let position = |mark| value.iter().position(|&byte| byte == mark);
        match position(b'=') {
            Some(at) => Self::Require { global: &value[..at], module: &value[at + 1..] },
            None => {
                let global = &value[..position(b'-').unwrap_or(value.len())];
                Self::Require { global, module: value }
            }
        }
    }
}
