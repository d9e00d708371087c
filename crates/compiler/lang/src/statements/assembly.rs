//! The `asm` statement: its operands, and its text split into instructions.

use crate::common::*;

/// One instruction of PTX, such as `ld.global.f32 %0, [%1];`.
pub struct Instruction<'a> {
    pub at: Pos,
    /// The operation with all its modifiers.
    pub name: &'a str,
    pub operands: Vec<&'a str>,
    /// What `%0`, `%1` and so on stand for.
    pub values: &'a [Expr],
}

impl Instruction<'_> {
    pub fn operation(&self) -> &str {
        self.name.split('.').next().unwrap_or_default()
    }

    pub fn modifiers(&self) -> impl Iterator<Item = &str> {
        self.name.split('.').skip(1)
    }

    pub fn has(&self, modifier: &str) -> bool {
        self.modifiers().any(|given| given == modifier)
    }

    pub fn unsupported(&self) -> Error {
        let text = format!("{} {}", self.name, self.operands.join(", "));
        Error::unsupported(self.at, &format!("the instruction `{}`", text.trim_end()))
    }
}

impl Compiler {
    /// Becomes the C++ that does the same.
    pub(super) fn assembly(&mut self) -> Result<()> {
        let at = self.advance();
        self.eat("volatile");
        let (text, values) = self.parenthesized(|this| {
            let text = String::from_utf8_lossy(&this.string_bytes()?).into_owned();
            // An empty one is a fence for the compiler alone, whatever its operands.
            if text.trim().is_empty() {
                this.at = this.find_stop(this.at, &[]);
            }
            Ok((text, this.assembly_operands()?))
        })?;
        let statements =
            text.split([';', '\n']).map(|line| line.trim_start_matches(['{', '}', ' ', '\t']).trim());
        for statement in statements.filter(|statement| !statement.is_empty() && !statement.starts_with("//"))
        {
            let (name, rest) = statement.split_once(char::is_whitespace).unwrap_or((statement, ""));
            self.ptx_instruction(&Instruction { at, name, operands: split_operands(rest), values: &values })?;
        }
        self.expect(";")
    }

    /// The outputs and then the inputs. What is clobbered makes no difference.
    fn assembly_operands(&mut self) -> Result<Vec<Expr>> {
        let mut values = Vec::new();
        while self.word() != ")" {
            if self.eat(":") || self.eat("::") || self.eat(",") {
                continue;
            }
            if self.token().lexeme != Lexeme::String {
                return Err(self.expected("a constraint, such as `\"r\"`"));
            }
            self.string_bytes()?;
            if self.word() == "(" {
                values.push(self.parenthesized(Self::expression)?);
            }
        }
        Ok(values)
    }
}

/// Splits at the commas that are outside of braces.
fn split_operands(text: &str) -> Vec<&str> {
    let mut depth = 0;
    let parts = text.split(|character| {
        depth += i32::from(character == '{') - i32::from(character == '}');
        depth == 0 && character == ','
    });
    parts.map(str::trim).filter(|part| !part.is_empty()).collect()
}
