//! Pack expansions, which are parsed once for each element with the packs bound to that element.

use crate::common::*;

/// Each element gets a scope, which takes memory for the rest of the compilation.
const STEPS_PER_ELEMENT: u64 = 64;

impl Compiler {
    /// Parses elements separated by commas up to `end`, expanding those that end in `...`.
    pub fn comma_list<T>(
        &mut self,
        end: &str,
        mut element: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut elements = Vec::new();
        while self.word() != end {
            match self.trailing_expansion(end)? {
                Some((scopes, after)) => {
                    let start = self.at;
                    for scope in scopes {
                        self.at = start;
                        elements.push(self.in_scope(scope, &mut element)?);
                    }
                    self.at = after;
                }
                None => elements.push(element(self)?),
            }
            if !self.eat(",") {
                break;
            }
            if self.word() == end && end != "}" {
                return Err(self.expected("something after `,`"));
            }
        }
        Ok(elements)
    }

    fn trailing_expansion(&mut self, list_end: &str) -> Result<Option<(Vec<ScopeId>, Pos)>> {
        if !self[self.scope].has_packs {
            return Ok(None);
        }
        let mut end = self.element_end(self.at);
        if list_end == "{" {
            // In a list of bases or of initializers, a brace after `...` is the body.
            end = end.min(self.find_stop(self.at, &["...", ","]) + 1);
        }
        if self.word_at(end - 1) != "..." {
            return Ok(None);
        }
        Ok(self.expansion_scopes(self.at, end - 1)?.map(|scopes| (scopes, end)))
    }

    /// If the function parameter here expands a pack: a scope for each element, the `...` and the end.
    pub fn parameter_pack(&mut self) -> Result<Option<(Vec<ScopeId>, Pos, Pos)>> {
        if !self[self.scope].has_packs {
            return Ok(None);
        }
        let dots = self.find_stop(self.at, &["...", ",", "="]);
        if self.word_at(dots) != "..." {
            return Ok(None);
        }
        Ok(self.expansion_scopes(self.at, dots)?.map(|scopes| (scopes, dots, self.element_end(dots))))
    }

    /// A scope for each element of the packs that the tokens name, if they name any.
    pub fn expansion_scopes(&mut self, start: Pos, end: Pos) -> Result<Option<Vec<ScopeId>>> {
        let packs = self.unexpanded_packs(start, end);
        let Some(length) = packs.first().map(|pack| pack.1.len()) else { return Ok(None) };
        let is_open = |entity: &Entity| match *entity {
            Entity::Type(ty) | Entity::Value(Argument::Type(ty)) => {
                matches!(self.shape(ty), Shape::Expansion(_))
            }
            _ => false,
        };
        if self.context.dependent && packs.iter().any(|pack| pack.1.iter().any(is_open)) {
            return Ok(None);
        }
        if packs.iter().any(|pack| pack.1.len() != length) {
            bail!(start, "the packs expanded here have different lengths");
        }
        self.spend(STEPS_PER_ELEMENT * (length * packs.len()) as u64, start)?;
        let scope_for = |index| {
            let scope = self.add_scope(Some(self.scope), ScopeKind::Template);
            for (name, elements, holds_types) in &packs {
                self.bind(
                    scope,
                    *name,
                    Entity::Pack {
                        elements: elements.clone(),
                        chosen: Some(index),
                        holds_types: *holds_types,
                    },
                    start,
                );
            }
            scope
        };
        Ok(Some((0..length).map(scope_for).collect()))
    }

    /// The packs among the tokens, leaving out those that a `...` among them expands.
    fn unexpanded_packs(&self, start: Pos, end: Pos) -> Vec<(Symbol, Rc<[Entity]>, bool)> {
        let mut packs = Vec::new();
        // For each open bracket, its end and how many packs were found before its current element.
        let mut levels = vec![(end, 0)];
        let mut at = start;
        while at < end {
            levels.retain(|level| level.0 > at);
            let top = levels.len() - 1;
            match self.word_at(at) {
                "sizeof" if self.word_at(at + 1) == "..." => at = self.after(at + 2) - 1,
                "(" if self.fold_dots(at).is_some() => at = self.tokens[at].closer,
                "(" | "{" | "[" | "<" => levels.push((self.after_group(at).min(end), packs.len())),
                "," => levels[top].1 = packs.len(),
                "..." => packs.truncate(levels[top].1),
                _ if self.is_identifier(at) && !matches!(self.word_at(at - 1), "::" | "." | "->") => {
                    if let Some(Entity::Pack { elements, holds_types, .. }) =
                        self.peek_lookup(self.tokens[at].symbol)
                    {
                        packs.push((self.tokens[at].symbol, elements, holds_types));
                    }
                }
                _ => {}
            }
            at += 1;
        }
        packs
    }

    /// The `...` of the fold expression whose parenthesis is here, if it is one.
    pub fn fold_dots(&self, open: Pos) -> Option<Pos> {
        let mut dots = self.find_stop(open + 1, &["..."]);
        while self.word_at(dots - 1) == "sizeof" && self.word_at(dots) == "..." {
            dots = self.find_stop(dots + 1, &["..."]);
        }
        let is_operator = |at: Pos| {
            let word = self.word_at(at);
            word == "," || crate::expressions::precedence(word).is_some() || word.ends_with('=')
        };
        let is_left = dots == open + 1 && is_operator(dots + 1);
        // `f(T<U>...)` and `(T &&...)` are expansions: their operator follows no operand.
        let follows_operand =
            || matches!(self.word_at(dots - 1), "&&" | "&" | "*").then(|| !self.is_type_end(dots - 2));
        let is_right =
            is_operator(dots - 1) && self.word_at(dots - 1) != ">" && follows_operand().unwrap_or(true);
        let is_shift = self.tokens[dots - 2].joined && self.word_at(dots + 1) == ">";
        (self.word_at(dots) == "..." && (is_left || is_right || is_shift)).then_some(dots)
    }

    fn is_type_end(&self, at: Pos) -> bool {
        let is_type_pack = |entity| matches!(entity, Entity::Pack { holds_types: true, .. });
        self.is_identifier(at) && self.peek_lookup(self.tokens[at].symbol).is_some_and(is_type_pack)
    }
}
