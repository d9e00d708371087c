//! Numbers, characters and strings.

use crate::common::*;

impl Compiler {
    pub(super) fn number(&mut self) -> Result<Expr> {
        let at = self.advance();
        let spelling = self.text(self.tokens[at].symbol).replace('\'', "");
        let text = spelling.to_ascii_lowercase();
        let (radix, prefix) = match text.get(..2) {
            Some("0x") => (16, 2),
            Some("0b") => (2, 2),
            _ => (10, 0),
        };
        let length = prefix + numeral_length(&text[prefix..], radix);
        let digits = &text[prefix..length];
        let suffix = &text[length..];
        let is_floating = digits.contains(['.', if radix == 16 { 'p' } else { 'e' }]);
        let malformed = || error!(at, "`{spelling}` is not a valid number");
        let value = if is_floating {
            let value = if radix == 16 { hexadecimal_float(digits) } else { digits.parse().ok() }
                .ok_or_else(malformed)?;
            if suffix == "f" {
                // Rounding twice could give a different float.
                let single =
                    if radix == 16 { value as f32 } else { digits.parse().map_err(|_| malformed())? };
                return Ok(constant(single.to_bits().into(), Type::FLOAT, at));
            }
            constant(value.to_bits(), Type::DOUBLE, at)
        } else {
            let radix = if radix == 10 && digits.starts_with('0') { 8 } else { radix };
            let value = u64::from_str_radix(digits, radix).map_err(|error| match error.kind() {
                std::num::IntErrorKind::PosOverflow => error!(at, "`{spelling}` does not fit in 64 bits"),
                _ => malformed(),
            })?;
            match integer_type(value, suffix, radix == 10) {
                Some(ty) => return Ok(constant(value, ty, at)),
                None => constant(value, Type::UNSIGNED_LONG_LONG, at),
            }
        };
        if is_floating && matches!(suffix, "" | "l") {
            return Ok(value);
        }
        self.user_literal(&spelling[length..], vec![value], at)?.ok_or_else(malformed)
    }

    fn user_literal(&mut self, suffix: &str, arguments: Vec<Expr>, at: Pos) -> Result<Option<Expr>> {
        let name = self.intern(&format!("operator\"\"{suffix}"));
        let candidates = self.lookup(name);
        if candidates.is_empty() {
            Ok(None)
        } else {
            self.call_overloads(&Overloads::new(name, at, candidates), arguments).map(Some)
        }
    }

    pub(super) fn character(&mut self) -> Result<Expr> {
        let at = self.advance();
        let (ty, units) = self.literal_units(at, '\'')?;
        match units[..] {
            [] => bail!(at, "a character constant cannot be empty"),
            [unit] => Ok(self.integer_constant(unit.into(), ty, at)),
            _ if units.len() > 4 => {
                Err(error!(at, "single quotes hold one character").help("use double quotes for a string"))
            }
            _ => Ok(constant(units.iter().fold(0u32, |all, unit| all << 8 | unit).into(), Type::INT, at)),
        }
    }

    pub(super) fn string(&mut self) -> Result<Expr> {
        let at = self.at;
        let (ty, bytes) = self.adjacent_strings()?;
        let length = constant(bytes.len() as u64 / self.layout(ty).size, Type::SIZE, at);
        let value = self.string_of(bytes, ty, at);
        // A suffix is a separate token that touches the closing quote.
        let last = self.tokens[self.at - 1].span;
        let next = self.token().span;
        if self.is_identifier(self.at) && (last.line, last.column + last.length) == (next.line, next.column) {
            let suffix = self.text(self.token().symbol).to_owned();
            if let Some(value) = self.user_literal(&suffix, vec![value.clone(), length], at)? {
                self.advance();
                return Ok(value);
            }
        }
        Ok(value)
    }

    pub(super) fn string_of(&mut self, mut bytes: Vec<u8>, character: Type, at: Pos) -> Expr {
        let size = self.layout(character).size;
        bytes.resize(bytes.len() + size as usize, 0);
        let ty = self.array_of(character.with(CONST), Length::Known(bytes.len() as u64 / size));
        lvalue(Kind::String(bytes.into()), ty, at)
    }

    pub fn string_bytes(&mut self) -> Result<Vec<u8>> {
        if self.token().lexeme != Lexeme::String {
            return Err(self.expected("a string"));
        }
        Ok(self.adjacent_strings()?.1)
    }

    fn adjacent_strings(&mut self) -> Result<(Type, Vec<u8>)> {
        let mut character = Type::CHAR;
        let mut all = Vec::new();
        while self.token().lexeme == Lexeme::String {
            let at = self.advance();
            let (ty, units) = self.literal_units(at, '"')?;
            character = if ty == Type::CHAR { character } else { ty };
            self.spend(units.len() as u64, at)?;
            all.extend(units);
        }
        let size = self.layout(character).size as usize;
        let bytes = match size {
            1 => all.iter().map(|&unit| unit as u8).collect(),
            _ => all.iter().flat_map(|unit| unit.to_le_bytes().into_iter().take(size)).collect(),
        };
        Ok((character, bytes))
    }

    /// The type and the code units of a quoted literal.
    fn literal_units(&self, at: Pos, quote: char) -> Result<(Type, Vec<u32>)> {
        let text = self.text(self.tokens[at].symbol);
        let parts =
            text.split_once(quote).and_then(|(prefix, rest)| Some((prefix, rest.rsplit_once(quote)?.0)));
        let Some((prefix, body)) = parts else { bail!(at, "the closing {quote} is missing") };
        let ty = match prefix.trim_end_matches('R') {
            "L" => Type::WCHAR,
            "u" => Type::CHAR16,
            "U" => Type::CHAR32,
            _ => Type::CHAR,
        };
        let mut units = Vec::new();
        if prefix.ends_with('R') {
            let raw =
                body.split_once('(').and_then(|(_, rest)| rest.rsplit_once(')')).map_or("", |(raw, _)| raw);
            encode(raw, ty, &mut units);
        } else if unescape(body, ty, &mut units).is_none() {
            bail!(at, "this literal has a `\\` escape that is not valid");
        }
        Ok((ty, units))
    }
}

/// How much of the text is digits, a point and an exponent, as opposed to a suffix.
fn numeral_length(text: &str, radix: u32) -> usize {
    let run = |from: usize, accepts: &dyn Fn(char) -> bool| {
        text[from..].find(|next| !accepts(next)).map_or(text.len(), |end| from + end)
    };
    let mantissa = run(0, &|next| next.is_digit(radix.max(10)) || next == '.');
    if !text[mantissa..].starts_with(if radix == 16 { 'p' } else { 'e' }) {
        return mantissa;
    }
    let digits = mantissa + 1 + usize::from(text[mantissa + 1..].starts_with(['+', '-']));
    Some(run(digits, &|next| next.is_ascii_digit())).filter(|&end| end > digits).unwrap_or(mantissa)
}

fn hexadecimal_float(text: &str) -> Option<f64> {
    let (mantissa, exponent) = text.split_once('p')?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = u128::from_str_radix(&format!("{whole}{fraction}"), 16).ok()?;
    Some(libm::scalbn(digits as f64, exponent.parse::<i32>().ok()?.saturating_sub(4 * fraction.len() as i32)))
}

fn integer_type(value: u64, suffix: &str, is_decimal: bool) -> Option<Type> {
    let length = suffix.strip_prefix('u').or(suffix.strip_suffix('u'));
    let is_unsigned = length.is_some();
    let (signed, unsigned) = match length.unwrap_or(suffix) {
        "" if !is_unsigned && value <= i32::MAX as u64 => return Some(Type::INT),
        "" if (is_unsigned || !is_decimal) && value <= u32::MAX.into() => return Some(Type::UNSIGNED),
        "" | "l" => (Type::LONG, Type::SIZE),
        "ll" => (Type::LONG_LONG, Type::UNSIGNED_LONG_LONG),
        _ => return None,
    };
    Some(if is_unsigned || value > i64::MAX as u64 { unsigned } else { signed })
}

fn encode(text: &str, ty: Type, units: &mut Vec<u32>) {
    match ty {
        Type::CHAR => units.extend(text.bytes().map(u32::from)),
        Type::CHAR16 => units.extend(text.encode_utf16().map(u32::from)),
        _ => units.extend(text.chars().map(u32::from)),
    }
}

fn unescape(mut rest: &str, ty: Type, units: &mut Vec<u32>) -> Option<()> {
    while let Some((plain, escape)) = rest.split_once('\\') {
        encode(plain, ty, units);
        let first = escape.chars().next()?;
        let (skip, radix, most) = match first {
            'x' => (1, 16, 8),
            'u' => (1, 16, 4),
            'U' => (1, 16, 8),
            '0'..='7' => (0, 8, 3),
            _ => {
                let control =
                    "abefnrtv".find(first).map(|index| char::from(b"\x07\x08\x1b\x0c\n\r\t\x0b"[index]));
                encode(control.unwrap_or(first).encode_utf8(&mut [0; 4]), ty, units);
                rest = &escape[first.len_utf8()..];
                continue;
            }
        };
        let end = skip + escape[skip..].chars().take(most).take_while(|digit| digit.is_digit(radix)).count();
        let value = u32::from_str_radix(&escape[skip..end], radix).ok()?;
        if matches!(first, 'u' | 'U') {
            encode(char::from_u32(value)?.encode_utf8(&mut [0; 4]), ty, units)
        } else {
            units.push(value)
        }
        rest = &escape[end..];
    }
    encode(rest, ty, units);
    Some(())
}
