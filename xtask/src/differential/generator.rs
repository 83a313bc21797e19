//! Expands the grammar into a program.

use std::collections::HashMap;

use fastrand::Rng;

use super::grammar::{GRAMMAR, Piece, Rule, Template, Word};

/// The depth of recursion at which a rule always takes its first template.
const MAX_DEPTH: u32 = 6;
/// By how much templates indent a block.
const INDENT: usize = 2;

/// The program that `seed` stands for, given the `facts` of the run.
pub fn generate(seed: u64, facts: &[Word]) -> String {
    let mut random = Rng::with_seed(seed);
    let emphasis = (0..GRAMMAR.template_count).map(|_| [1, 1, 4, 16][random.usize(..4)]).collect();
    let mut generator = Generator { random, emphasis, facts: facts.to_vec(), ..Default::default() };
    generator.expand("program");
    generator.text + "\n"
}

#[derive(Default)]
struct Generator {
    random: Rng,
    /// A factor for each template's weight. A program that leans on a few features makes them
    /// meet more often than an even mix would.
    emphasis: Vec<u32>,
    facts: Vec<Word>,
    visible: Vec<Variable>,
    name_count: usize,
    depth: u32,
    text: String,
    /// Of the line being written.
    indent: usize,
}

struct Variable {
    name: String,
    kind: Word,
    /// Its scope ends at the first line that is indented less.
    indent: usize,
}

impl Generator {
    fn expand(&mut self, name: Word) {
        let rule = &GRAMMAR.rules[name];
        let template = self.choose(rule);
        let outer_facts = self.facts.clone();
        self.facts.retain(|fact| !template.clears.contains(fact));
        self.facts.extend(&template.sets);
        self.depth += u32::from(rule.recurs);
        self.write(template);
        self.depth -= u32::from(rule.recurs);
        self.facts = outer_facts;
    }

    fn choose(&mut self, rule: &'static Rule) -> &'static Template {
        if rule.recurs && self.random.u32(..MAX_DEPTH) < self.depth {
            return &rule.templates[0];
        }
        let (mut chosen, mut total) = (&rule.templates[0], 0);
        for template in &rule.templates {
            if self.allows(template) {
                let weight = template.weight * self.emphasis[template.number];
                total += weight;
                if self.random.u32(..total) < weight {
                    chosen = template;
                }
            }
        }
        chosen
    }

    fn allows(&self, template: &Template) -> bool {
        let is_visible = |kind| self.visible.iter().any(|variable| variable.kind == kind);
        template.needs.iter().all(|fact| self.facts.contains(fact))
            && template.kinds.iter().copied().all(is_visible)
    }

    fn write(&mut self, template: &Template) {
        let margin = self.indent;
        let mut names = HashMap::new();
        for &kind in &template.kinds {
            names.entry(kind).or_insert_with(|| self.pick_variable(kind));
        }
        let mut declared = Vec::new();
        for piece in &template.pieces {
            match *piece {
                Piece::Text(text) => self.text += text,
                Piece::NewLine { indent } => {
                    self.start_line(margin + indent);
                    // A function's own body must not see it, or the function could recurse.
                    let begins = |each: &mut Variable| each.indent == margin + indent;
                    self.visible.extend(declared.extract_if(.., begins));
                }
                Piece::Rule(name) => self.expand(name),
                Piece::Choice(ref words) => self.text += words[self.random.usize(..words.len())],
                Piece::Variable(kind) => self.text += &names[kind],
                Piece::AllVariables => {
                    let all: Vec<_> = self.visible.iter().map(|each| each.name.as_str()).collect();
                    self.text += &all.join(", ");
                }
                Piece::Name(label) => {
                    let name = names.entry(label).or_insert_with(|| self.new_name("v"));
                    self.text += name;
                }
                Piece::Declaration { label, kind, is_inner } => {
                    let name = names.entry(label).or_insert_with(|| self.new_name(kind)).clone();
                    self.text += &name;
                    declared.push(Variable {
                        name,
                        kind,
                        indent: self.indent + if is_inner { INDENT } else { 0 },
                    });
                }
            }
        }
        self.visible.append(&mut declared);
    }

    /// Favours the innermost, so that what is declared gets used.
    fn pick_variable(&mut self, kind: Word) -> String {
        let candidates: Vec<_> = self.visible.iter().filter(|each| each.kind == kind).collect();
        let index = self.random.usize(..candidates.len() * 3 / 2).min(candidates.len() - 1);
        candidates[index].name.clone()
    }

    fn new_name(&mut self, kind: Word) -> String {
        self.name_count += 1;
        format!("{kind}{}", self.name_count)
    }

    fn start_line(&mut self, indent: usize) {
        self.visible.retain(|variable| variable.indent <= indent);
        self.indent = indent;
        self.text.push('\n');
        self.text.extend(std::iter::repeat_n(' ', indent));
    }
}
