//! CUDA's qualifiers and the attributes of C++ and GNU, which may stand almost anywhere.

use crate::common::*;

const MAX_ALIGNMENT: u64 = 1 << 28;

impl Compiler {
    pub fn starts_attribute(&self) -> bool {
        match self.word() {
            "[" => self.word_ahead(1) == "[",
            "__null" | "__builtin_va_list" | "__underlying_type" => false,
            word => word == "alignas" || word.starts_with("__"),
        }
    }

    pub fn attributes(&mut self, attributes: &mut Attributes) -> Result<()> {
        while self.starts_attribute() {
            let word = self.word();
            self.skip();
            match word {
                "__host__" => attributes.host = true,
                "__device__" => attributes.device = true,
                "__global__" => attributes.global = true,
                "__shared__" => attributes.memory = Some(ir::Storage::Shared),
                "__constant__" => attributes.memory = Some(ir::Storage::Constant),
                "__managed__" => attributes.memory = Some(ir::Storage::Managed),
                "__forceinline__" => attributes.is_inline = true,
                "__launch_bounds__" => {
                    attributes.max_threads = self.attribute_number()?.map(|count| count as u32)
                }
                "__maxnreg__" => attributes.registers = self.attribute_number()?.map(|count| count as u32),
                "alignas" | "__align__" => self.alignment(attributes)?,
                "__attribute__" => {
                    self.parenthesized(|this| this.parenthesized(|this| this.gnu_attributes(attributes)))?
                }
                "__declspec" => self.skip(),
                _ => {}
            }
        }
        Ok(())
    }

    fn gnu_attributes(&mut self, attributes: &mut Attributes) -> Result<()> {
        while self.word() != ")" {
            let at = self.advance();
            match self.text(self.tokens[at].symbol).trim_matches('_') {
                "packed" => attributes.is_packed = true,
                "aligned" if self.word() == "(" => self.alignment(attributes)?,
                "aligned" => attributes.align = 16,
                "vector_size" => return Err(Error::unsupported(at, "GNU vector types")),
                "native" if self.tokens[at].built_in => {
                    attributes.native = ir::Native::from_name(self.text(self.tokens[at + 2].symbol))
                }
                "unavailable" => {
                    let feature = self.parenthesized(Self::string_bytes)?;
                    attributes.unavailable = Some(self.intern(&String::from_utf8_lossy(&feature)));
                }
                _ => {}
            }
            self.at = self.find_stop(self.at, &[","]);
            if !self.eat(",") {
                break;
            }
        }
        Ok(())
    }

    fn alignment(&mut self, attributes: &mut Attributes) -> Result<()> {
        let at = self.at;
        let align = self.attribute_number()?.unwrap_or(1);
        if align != 0 && (!align.is_power_of_two() || align > MAX_ALIGNMENT) {
            bail!(at, "an alignment must be a power of two, up to {MAX_ALIGNMENT}");
        }
        attributes.align = attributes.align.max(align);
        Ok(())
    }

    /// The first argument, with a type standing for its alignment.
    fn attribute_number(&mut self) -> Result<Option<u64>> {
        if self.context.dependent {
            self.skip();
            return Ok(None);
        }
        self.parenthesized(|this| {
            let number = match this.type_id_before(&[")"])? {
                Some(ty) => this.complete_layout(ty, this.at)?.align,
                None => this.constant_expression()? as u64,
            };
            this.at = this.find_stop(this.at, &[]);
            Ok(Some(number))
        })
    }
}
