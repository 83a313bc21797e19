//! The tokens of both dialects.

use crate::Span;

/// One token or comment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    /// What it is.
    pub kind: TokenKind,
    /// Where it stands.
    pub span: Span,
}

macro_rules! token_kinds {
    (
        keywords { $($keyword:ident $word:literal)* }
        symbols { $($symbol:ident $spelling:literal)* }
        others { $($(#[doc = $doc:literal])+ $other:ident $label:literal)* }
    ) => {
        /// The kinds of [`Token`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum TokenKind {
            $(#[doc = concat!("`", $word, "`")] $keyword,)*
            $(#[doc = concat!("`", $spelling, "`")] $symbol,)*
            $($(#[doc = $doc])+ $other,)*
        }

        const KEYWORDS: &[(&str, TokenKind)] = &[$(($word, TokenKind::$keyword)),*];

        impl TokenKind {
            /// Whether this is a name or a reserved word.
            #[inline]
            pub fn is_word(self) -> bool {
                matches!(self, Self::Name $(| Self::$keyword)*)
            }

            /// How an error message asks for such a token.
            pub(crate) fn label(self) -> &'static str {
                match self {
                    $(Self::$keyword => concat!("'", $word, "'"),)*
                    $(Self::$symbol => concat!("'", $spelling, "'"),)*
                    $(Self::$other => $label,)*
                }
            }
        }
    };
}

token_kinds! {
    keywords {
        And "and" Break "break" Const "const" Continue "continue" Do "do" Else "else"
        ElseIf "elseif" End "end" False "false" For "for" Function "function" Global "global"
        Goto "goto" If "if" In "in" Local "local" Nil "nil" Not "not" Or "or" Repeat "repeat"
        Return "return" Then "then" True "true" Until "until" While "while"
    }
    symbols {
        Plus "+" Minus "-" Star "*" Slash "/" DoubleSlash "//" Percent "%" Caret "^" Hash "#"
        Ampersand "&" Tilde "~" Pipe "|" ShiftLeft "<<" ShiftRight ">>"
        UnsignedShiftLeft "<<<" UnsignedShiftRight ">>>"
        Equal "==" NotEqual "~=" Less "<" LessEqual "<=" Greater ">" GreaterEqual ">=" Assign "="
        OpenParen "(" CloseParen ")" OpenBrace "{" CloseBrace "}" OpenBracket "[" CloseBracket "]"
        DoubleColon "::" Semicolon ";" Colon ":" Comma "," Dot "." Concat ".." Ellipsis "..."
        Question "?" Coalesce "??" Arrow "->" Increment "++" Decrement "--"
    }
    others {
        /// An operator joined to `=`, such as `+=`.
        CompoundAssign "<assignment>"
        /// A word that is not reserved. In Neyuki, any word after a `.`.
        Name "<name>"
        /// A numeral.
        Number "<number>"
        /// A quoted or long string.
        String "<string>"
        /// A backtick string without holes.
        Template "<string>"
        /// A backtick string up to its first hole.
        TemplateHead "<string>"
        /// The part of a backtick string between two holes.
        TemplateMiddle "'}'"
        /// A backtick string from the end of its last hole.
        TemplateTail "'}'"
        /// A comment, or the byte-order mark and `#!` line that may open a file.
        Comment "<comment>"
        /// A character that starts no token.
        Stray "<symbol>"
        /// A malformed string, numeral or comment.
        Malformed "<error>"
        /// The end of the text.
        EndOfInput "<eof>"
    }
}

/// The keywords by [`keyword_slot`], each as the number that its bytes make.
static PACKED_KEYWORDS: [(u64, TokenKind); 64] = {
    let (mut table, mut index) = ([(0, TokenKind::Name); 64], 0);
    while index < KEYWORDS.len() {
        let (word, kind) = KEYWORDS[index];
        let packed = pack_slowly(word.as_bytes());
        assert!(table[keyword_slot(packed)].0 == 0, "the multiplier must keep keywords apart");
        table[keyword_slot(packed)] = (packed, kind);
        index += 1;
    }
    table
};

#[inline(always)]
const fn keyword_slot(packed: u64) -> usize {
    (packed.wrapping_mul(0xD69A_C5D6_4371_573F) >> 58) as usize
}

#[inline(always)]
const fn pack_slowly(mut word: &[u8]) -> u64 {
    let mut packed = 0;
    while let [rest @ .., last] = word {
        (packed, word) = (packed << 8 | *last as u64, rest);
    }
    packed
}

impl TokenKind {
    /// The kind of the word in the first `length` bytes of `text`.
    #[inline(always)]
    pub(crate) fn of_word(text: &[u8], length: usize, is_lua: bool) -> Self {
        let packed = match (text.first_chunk(), length) {
            (_, 0 | 9..) => return Self::Name,
            (Some(bytes), _) => u64::from_le_bytes(*bytes) & u64::MAX >> (64 - 8 * length),
            (None, _) => pack_slowly(text.get(..length).unwrap_or_default()),
        };
        match PACKED_KEYWORDS[keyword_slot(packed)] {
            (keyword, _) if keyword != packed => Self::Name,
            (_, Self::Const | Self::Continue | Self::Global) if is_lua => Self::Name,
            (_, Self::Goto) if !is_lua => Self::Name,
            (_, kind) => kind,
        }
    }

    /// Whether this opens a bracket, or the first hole of a backtick string.
    pub fn opens_bracket(self) -> bool {
        matches!(self, Self::OpenParen | Self::OpenBrace | Self::OpenBracket | Self::TemplateHead)
    }

    /// Whether this closes what [`opens_bracket`](Self::opens_bracket) opens.
    pub fn closes_bracket(self) -> bool {
        matches!(
            self,
            Self::CloseParen | Self::CloseBrace | Self::CloseBracket | Self::TemplateTail
        )
    }

    #[inline]
    pub(crate) fn closes_block(self) -> bool {
        matches!(self, Self::End | Self::Else | Self::ElseIf | Self::Until | Self::EndOfInput)
    }

    #[inline]
    pub(crate) fn may_start_suffix(self) -> bool {
        use TokenKind::*;
        matches!(self, Dot | Colon | OpenParen | OpenBracket | OpenBrace) || self.starts_string()
    }

    #[inline]
    pub(crate) fn starts_string(self) -> bool {
        matches!(self, Self::String | Self::Template | Self::TemplateHead)
    }

    pub(crate) fn starts_literal(self) -> bool {
        self.starts_string()
            || matches!(self, Self::Nil | Self::True | Self::False | Self::Number | Self::Minus)
    }

    pub(crate) fn starts_expression(self) -> bool {
        use TokenKind::*;
        self.starts_literal()
            || matches!(
                self,
                Name | OpenParen | OpenBrace | Ellipsis | Function | Not | Hash | Tilde
            )
    }
}
