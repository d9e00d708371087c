//! Finding the extent of constructs without parsing them.

use crate::common::*;

impl Compiler {
    /// Whether the `<` here is likely to open template arguments.
    pub fn opens_angle(&self, at: Pos) -> bool {
        if self.word_at(at) != "<" {
            return false;
        }
        let before = self.tokens[at - 1];
        if before.lexeme != Lexeme::Identifier {
            return before.word.ends_with("_cast") || before.word == "template";
        }
        match self.word_at(at - 2) {
            "template" => true,
            "::" | "." | "->" => self.template_names.contains(&before.symbol),
            _ => match self.peek_lookup(before.symbol) {
                Some(entity) => matches!(
                    entity,
                    Entity::Template(_) | Entity::Tag(_) | Entity::Type(_) | Entity::Function(_)
                ),
                None => self.template_names.contains(&before.symbol),
            },
        }
    }

    /// The place after the `>` that closes the `<` here.
    pub fn after_angles(&self, opener: Pos) -> Option<Pos> {
        let mut at = opener + 1;
        let mut depth = 1;
        while depth > 0 {
            match self.word_at(at) {
                ";" | ")" | "]" | "}" => return None,
                _ if self.tokens[at].lexeme == Lexeme::End => return None,
                ">" => depth -= 1,
                "<" if self.opens_angle(at) => depth += 1,
                _ => {}
            }
            at = self.after(at);
        }
        Some(at)
    }

    /// Steps over a token, a bracket or a list of template arguments.
    pub fn after_group(&self, at: Pos) -> Pos {
        self.opens_angle(at).then(|| self.after_angles(at)).flatten().unwrap_or_else(|| self.after(at))
    }

    /// The first of `stops`, closing bracket or semicolon that is not nested in anything.
    pub fn find_stop(&self, mut at: Pos, stops: &[&str]) -> Pos {
        loop {
            let word = self.word_at(at);
            if stops.contains(&word)
                || matches!(word, ";" | ")" | "]" | "}")
                || self.tokens[at].lexeme == Lexeme::End
            {
                return at;
            }
            at = self.after_group(at);
        }
    }

    /// The end of the element of a comma-separated list that starts here.
    pub fn element_end(&self, at: Pos) -> Pos {
        self.find_stop(at, if self.context.angle == Angle::TemplateArguments { &[",", ">"] } else { &[","] })
    }

    /// The place after the body that starts here, with its initializers and handlers.
    pub fn after_function_body(&self, mut at: Pos) -> Pos {
        at += usize::from(self.word_at(at) == "try");
        if self.word_at(at) == ":" {
            // A brace after a name is an initializer; the body's comes after a bracket or `...`.
            while !(self.word_at(at) == "{" && matches!(self.word_at(at - 1), ")" | "}" | "...")) {
                if matches!(self.word_at(at), ";" | "}") || self.tokens[at].lexeme == Lexeme::End {
                    return at;
                }
                at = self.after(at);
            }
        }
        at = self.after(at);
        while self.word_at(at) == "catch" {
            at = self.after(self.after(at + 1));
        }
        at
    }

    /// The place after the declaration or statement that starts here, however wrong it is.
    pub fn after_declaration(&self, start: Pos) -> Pos {
        let mut at = start;
        let mut braces_end_it = self.word_at(start) == "namespace";
        loop {
            match self.word_at(at) {
                ";" => return at + 1,
                "}" | ")" | "]" => return at.max(start + 1),
                _ if self.tokens[at].lexeme == Lexeme::End => return at,
                "(" => braces_end_it = true,
                "{" if braces_end_it || at == start => {
                    let next = self.after(at);
                    if !matches!(self.word_at(next), ";" | "," | "{" | "(" | "else" | "catch" | "..." | ".") {
                        return next;
                    }
                }
                _ => {}
            }
            at = self.after(at);
        }
    }

    /// The place after the well-formed statement that starts here.
    pub fn after_statement(&self, start: Pos) -> Pos {
        let mut at = start;
        // The words that may follow the statements still open: `else` for an `if`, `while` for a `do`.
        let mut open = Vec::new();
        'statement: loop {
            match self.word_at(at) {
                _ if self.tokens[at].lexeme == Lexeme::PragmaStart => {
                    at = self.after_pragma(at);
                    continue;
                }
                word @ ("if" | "for" | "while" | "switch") => {
                    open.extend((word == "if").then_some("else"));
                    at = self.after(at + 1 + usize::from(self.word_at(at + 1) == "constexpr"));
                    continue;
                }
                "do" => {
                    open.push("while");
                    at += 1;
                    continue;
                }
                "{" | "try" => at = self.after_function_body(at),
                _ => at = self.after(self.find_stop(at, &[])),
            }
            while let Some(word) = open.pop() {
                match (word, self.word_at(at) == word) {
                    ("else", true) => {
                        at += 1;
                        continue 'statement;
                    }
                    (_, true) => at = self.after(self.after(at + 1)),
                    _ => {}
                }
            }
            return at;
        }
    }

    pub fn after_pragma(&self, start: Pos) -> Pos {
        let is_end = |at: &Pos| matches!(self.tokens[*at].lexeme, Lexeme::PragmaEnd | Lexeme::End);
        (start..self.tokens.len()).find(is_end).map_or(start + 1, |end| self.after(end))
    }

    /// Reports an error and moves past the construct that began at `start`.
    pub fn recover(&mut self, error: Error, start: Source) {
        let blamed = error.0.at;
        let lacks_semicolon = error.0.message.starts_with("expected `;`");
        self.report(error);
        let end = self.after_declaration(start.at);
        let ends_line = || self.tokens[blamed].span.line < self.tokens[blamed + 1].span.line;
        let resume_early = lacks_semicolon && (start.at..end).contains(&blamed) && ends_line();
        self.at = if resume_early { blamed + 1 } else { end };
        self.scope = start.scope;
        for token in &self.tokens[start.at..self.at] {
            if token.lexeme == Lexeme::Identifier {
                self.tainted.insert(token.symbol);
            }
        }
    }
}
