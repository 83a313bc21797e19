//! Expands the grammar into a program.

use std::collections::HashMap;

use crate::Dice;
use crate::grammar::{GRAMMAR, Piece, Rule, Template, Word};

/// The depth of recursion at which a rule always takes its first template.
const MAX_DEPTH: usize = 6;
/// By how much templates indent a block.
const INDENT: usize = 2;

/// The program that `dice` choose. `facts` are `lua` or `nyk` for its dialect, and `tiers` if it may
/// use our debug functions or `peer` if it must also run on Lua 5.4.
pub fn generate(mut dice: Dice, facts: &[Word]) -> String {
    let random = &mut dice.random;
    let emphasis = (0..GRAMMAR.template_count).map(|_| [1, 1, 4, 16][random.usize(..4)]).collect();
    let mut generator = Generator { dice, emphasis, facts: facts.to_vec(), ..Default::default() };
    generator.expand("program");
    generator.text + "\n"
}

#[derive(Default)]
struct Generator<'a> {
    dice: Dice<'a>,
    /// A factor for each template's weight. A program that leans on a few features makes them
    /// meet more often than an even mix would.
    emphasis: Vec<usize>,
    facts: Vec<Word>,
    visible: Vec<Variable>,
    name_count: usize,
    depth: usize,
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

impl Generator<'_> {
    fn expand(&mut self, name: Word) {
        let rule = &GRAMMAR.rules[name];
        let template = self.choose(rule);
        let outer_facts = self.facts.clone();
        self.facts.retain(|fact| !template.clears.contains(fact));
        self.facts.extend(&template.sets);
        self.depth += usize::from(rule.recurs);
        self.write(template);
        self.depth -= usize::from(rule.recurs);
        self.facts = outer_facts;
    }

    fn choose(&mut self, rule: &'static Rule) -> &'static Template {
        if rule.recurs && self.dice.below(MAX_DEPTH) < self.depth {
            return &rule.templates[0];
        }
        let (mut total, mut candidates) = (0, Vec::new());
        for template in rule.templates.iter().filter(|template| self.allows(template)) {
            total += template.weight * self.emphasis[template.number];
            candidates.push((total, template));
        }
        let roll = self.dice.below(total.max(1));
        let chosen = candidates.into_iter().find(|&(end, _)| roll < end);
        chosen.map_or(&rule.templates[0], |(_, template)| template)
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
                Piece::Choice(ref words) => self.text += words[self.dice.below(words.len())],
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
        let index = self.dice.below(candidates.len() * 3 / 2).min(candidates.len() - 1);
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
