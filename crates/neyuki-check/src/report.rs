//! The rules, their codes, and the list of findings.

use neyuki_messages::Message;
use neyuki_syntax::{Diagnostic, Dialect, Severity, Span};

use crate::Scrutiny;

#[derive(Clone, Copy)]
pub(crate) enum Rule {
    UnknownName,
    ConstWrite,
    TypeMismatch,
    ArgumentCount,
    Duplicate,
    UnusedVariable,
    UnusedParameter,
    Shadowing,
    Unreachable,
}

impl Rule {
    fn code_and_severity(self) -> (&'static str, Severity) {
        match self {
            Self::UnknownName => ("E0001", Severity::Error),
            Self::ConstWrite => ("E0002", Severity::Error),
            Self::TypeMismatch => ("E0003", Severity::Error),
            Self::ArgumentCount => ("E0004", Severity::Warning),
            Self::Duplicate => ("E0005", Severity::Error),
            Self::UnusedVariable => ("W0001", Severity::Warning),
            Self::UnusedParameter => ("W0002", Severity::Warning),
            Self::Shadowing => ("W0003", Severity::Warning),
            Self::Unreachable => ("W0004", Severity::Warning),
        }
    }
}

pub(crate) struct Report {
    pub(crate) dialect: Dialect,
    pub(crate) scrutiny: Scrutiny,
    pub(crate) findings: Vec<Diagnostic>,
}

impl Report {
    pub(crate) fn wants_warnings(&self) -> bool {
        self.scrutiny == Scrutiny::Lints
    }

    pub(crate) fn add(&mut self, rule: Rule, span: Span, message: Message, help: Option<Message>) {
        let (code, severity) = rule.code_and_severity();
        let severity = if self.dialect.is_lua() { Severity::Warning } else { severity };
        if severity == Severity::Error || self.wants_warnings() {
            let help = help.map(|help| help.text(self.dialect));
            let message = message.text(self.dialect);
            self.findings.push(Diagnostic { severity, code, message, span, help });
        }
    }
}
