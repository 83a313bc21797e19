//! The grammar of generated programs, read from the files in `rules/`.
//!
//! ```text
//! statement*
//!   3 ?lua +loop | for $1=index = 1, $[2 3] do
//!                |   @num = $num
//!                | end
//! ```
//!
//! A rule is a name and its templates. A `*` marks a rule that recurs: the deeper it stands, the
//! likelier it is to take its first template, which must lead out of the recursion.
//!
//! A template starts with its weight. Then come the *facts* that it needs (`?`), sets (`+`) or
//! clears (`-`) for all that it expands to. `lua` or `nyk`, and `peer` or `tiers`, describe the run. A template
//! that spells `function` clears `loop` and `vararg` unless it sets them. In its text:
//!
//! | Text | Stands for |
//! |---|---|
//! | `$rule` | an expansion of that rule |
//! | `$[a b]` | one of the words |
//! | `@kind` | a visible variable of that kind, the same one throughout the template |
//! | `@*` | all the visible variables |
//! | `$1` | a new name, the same one throughout the template |
//! | `$1+kind` | the same, declaring a variable for the lines after this one |
//! | `$1=kind` | the same, but only for the lines indented under this one |

use std::collections::HashMap;
use std::sync::LazyLock;

use regex_lite::Regex;

pub static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| Grammar::parse(RULES));

const RULES: &str = concat!(
    include_str!("rules/programs.rules"),
    include_str!("rules/statements.rules"),
    include_str!("rules/values.rules"),
    include_str!("rules/objects.rules"),
    include_str!("rules/aliases.rules"),
    include_str!("rules/library.rules"),
    include_str!("rules/reflection.rules"),
);

pub type Word = &'static str;

#[derive(Default)]
pub struct Grammar {
    pub rules: HashMap<Word, Rule>,
    pub template_count: usize,
}

#[derive(Default)]
pub struct Rule {
    pub recurs: bool,
    pub templates: Vec<Template>,
}

#[derive(Default)]
pub struct Template {
    /// Its position in the whole grammar.
    pub number: usize,
    pub weight: usize,
    pub needs: Vec<Word>,
    pub sets: Vec<Word>,
    pub clears: Vec<Word>,
    /// The kinds of variable that it uses.
    pub kinds: Vec<Word>,
    pub pieces: Vec<Piece>,
}

pub enum Piece {
    Text(Word),
    NewLine { indent: usize },
    Rule(Word),
    Choice(Vec<Word>),
    Variable(Word),
    AllVariables,
    Name(Word),
    Declaration { label: Word, kind: Word, is_inner: bool },
}

impl Grammar {
    fn parse(source: Word) -> Self {
        let (mut grammar, mut name) = (Self::default(), "");
        for line in source.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            let Some((header, text)) = line.split_once("| ") else {
                name = line.trim_end_matches('*');
                grammar.rules.entry(name).or_default().recurs |= line != name;
                continue;
            };
            let templates = &mut grammar.rules.entry(name).or_default().templates;
            if !header.trim().is_empty() {
                templates.push(Template::new(grammar.template_count, header));
                grammar.template_count += 1;
            }
            templates.last_mut().expect("a template starts with its weight").add_line(text);
        }
        grammar
    }
}

impl Template {
    fn new(number: usize, header: Word) -> Self {
        let words = || header.split_whitespace();
        let facts = |sign| words().filter_map(|word| word.strip_prefix(sign)).collect();
        let weight = words().next().and_then(|word| word.parse().ok());
        Self {
            number,
            weight: weight.expect("a template starts with its weight"),
            needs: facts('?'),
            sets: facts('+'),
            clears: facts('-'),
            ..Self::default()
        }
    }

    fn add_line(&mut self, line: Word) {
        static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"\$\d([+=][a-z]+)?|[$@][a-z_]+|\$\[[^\]]*\]|@\*").expect("it is valid")
        });
        let text = line.trim_start();
        if !self.pieces.is_empty() {
            self.pieces.push(Piece::NewLine { indent: line.len() - text.len() });
        }
        if text.contains("function(") || text.contains("function ") {
            self.clears.extend(["loop", "vararg"]);
        }
        let mut done = 0;
        for placeholder in PLACEHOLDER.find_iter(text) {
            let piece = Piece::parse(placeholder.as_str());
            if let Piece::Variable(kind) = piece {
                self.kinds.push(kind);
            }
            self.pieces.extend([Piece::Text(&text[done..placeholder.start()]), piece]);
            done = placeholder.end();
        }
        self.pieces.push(Piece::Text(&text[done..]));
    }
}

impl Piece {
    fn parse(text: Word) -> Self {
        match text.as_bytes() {
            b"@*" => Self::AllVariables,
            [b'@', ..] => Self::Variable(&text[1..]),
            [_, b'[', ..] => Self::Choice(text[2..text.len() - 1].split(' ').collect()),
            [_, b'0'..=b'9'] => Self::Name(text),
            [_, b'0'..=b'9', sign, ..] => {
                Self::Declaration { label: &text[..2], kind: &text[3..], is_inner: *sign == b'=' }
            }
            _ => Self::Rule(&text[1..]),
        }
    }
}
