//! Pragmas. Those of OpenMP are rewritten as plain C++ over the calls of "openmp_runtime.h".

use std::ops::Range;

use super::{Token, words};
use crate::common::*;

type Tokens = Range<Pos>;

#[derive(Default)]
struct Directive {
    at: Pos,
    /// Each word, with the inside of its parentheses if it has them.
    clauses: Vec<(String, Tokens)>,
}

impl Directive {
    fn clause(&self, name: &str) -> Option<Tokens> {
        self.clauses.iter().find(|clause| clause.0 == name).map(|clause| clause.1.clone())
    }

    fn has(&self, name: &str) -> bool {
        self.clause(name).is_some()
    }
}

/// What is written before and after a statement so that it has its own copies of variables.
#[derive(Default)]
struct Privates {
    before: String,
    after: String,
}

struct Rewriter<'a> {
    compiler: &'a mut Compiler,
    output: Vec<Token>,
    start: Pos,
    pack_stack: Vec<Option<u64>>,
    depth: u32,
}

const MAX_NESTING: u32 = 64;

impl Compiler {
    pub(super) fn expand_pragmas(&mut self, start: Pos) -> Result<()> {
        let end = self.tokens.len();
        let mut rewriter =
            Rewriter { compiler: self, output: Vec::new(), start, pack_stack: Vec::new(), depth: 0 };
        rewriter.copy(start..end)?;
        let output = rewriter.output;
        self.tokens.truncate(start);
        self.tokens.extend(output);
        Ok(())
    }
}

impl Rewriter<'_> {
    fn copy(&mut self, range: Tokens) -> Result<()> {
        let mut at = range.start;
        while at < range.end {
            if self.compiler.tokens[at].lexeme == Lexeme::PragmaStart {
                if self.depth == MAX_NESTING {
                    return Err(Error::limit(at, format!("pragmas are nested more than {MAX_NESTING} deep")));
                }
                self.depth += 1;
                at = self.pragma(at)?;
                self.depth -= 1;
            } else {
                self.output.push(self.compiler.tokens[at]);
                at += 1;
            }
        }
        Ok(())
    }

    /// Writes words that are separated by spaces, as if they stood at the directive.
    fn write(&mut self, directive: &Directive, text: &str) {
        let place = self.compiler.tokens[directive.at];
        for text in text.split_whitespace() {
            let word =
                words::spellings(false).find(|(spelling, _)| *spelling == text).map_or("", |(_, word)| word);
            let lexeme = match text.starts_with(|first: char| first.is_ascii_digit()) {
                true => Lexeme::Number,
                false if word.is_empty() => Lexeme::Identifier,
                false => Lexeme::Word,
            };
            self.output.push(Token { lexeme, word, symbol: self.compiler.intern(text), ..place });
        }
    }

    fn text(&self, at: Pos) -> &str {
        self.compiler.text(self.compiler.tokens[at].symbol)
    }

    fn directive(&self, start: Pos) -> Directive {
        let mut directive = Directive { at: start + 1, ..Directive::default() };
        let mut at = start + 1;
        let end = self.compiler.after_pragma(start) - 1;
        while at < end {
            let has_list = self.compiler.word_at(at + 1) == "(";
            let next = if has_list { self.compiler.after(at + 1) } else { at + 1 };
            directive
                .clauses
                .push((self.text(at).to_owned(), if has_list { at + 2..next - 1 } else { at..at }));
            at = next;
        }
        directive
    }

    /// Rewrites a pragma with its statement, and gives the place after them.
    fn pragma(&mut self, start: Pos) -> Result<Pos> {
        let directive = self.directive(start);
        let next = self.compiler.after_pragma(start);
        if let Some(list) = directive.clause("pack") {
            self.pack(list);
            return Ok(next);
        }
        let statement = next..self.compiler.after_statement(next);
        let name = directive.clauses.get(1).map_or("", |clause| &clause.0);
        let (before, after) = match name {
            "barrier" => {
                self.write(&directive, "__sl_omp_barrier ( ) ;");
                return Ok(next);
            }
            // A task runs at once on the thread that meets it, so there is nothing to wait for.
            "flush" | "taskwait" | "taskyield" | "simd" | "task" | "taskgroup" | "taskloop" => {
                return Ok(next);
            }
            "parallel" => return self.parallel(&directive, statement.clone()).map(|()| statement.end),
            "for" | "sections" => {
                return self.share_work(&directive, statement.clone()).map(|()| statement.end);
            }
            "critical" | "atomic" => ("{ __sl_omp_lock ( ) ;", "__sl_omp_unlock ( ) ; }"),
            "master" | "masked" => ("{ if ( omp_get_thread_num ( ) == 0 )", "}"),
            "single" if directive.has("copyprivate") => {
                return self.broadcast(&directive, statement.clone()).map(|()| statement.end);
            }
            "single" if directive.has("nowait") => ("{ if ( __sl_omp_single ( ) )", "}"),
            "single" => ("{ if ( __sl_omp_single ( ) )", "__sl_omp_barrier ( ) ; }"),
            "section" => ("if ( __sl_section ++ % omp_get_num_threads ( ) == omp_get_thread_num ( ) )", ""),
            _ => return Err(Error::unsupported(directive.at, &format!("`#pragma omp {name}`"))),
        };
        self.write(&directive, before);
        self.copy(statement.clone())?;
        self.write(&directive, after);
        Ok(statement.end)
    }

    fn pack(&mut self, list: Tokens) {
        let mut packing = self.compiler.packing.last().and_then(|last| last.1).filter(|_| !list.is_empty());
        for at in list {
            match self.text(at) {
                "push" => self.pack_stack.push(packing),
                "pop" => packing = self.pack_stack.pop().flatten(),
                text => packing = text.parse().ok().filter(|bytes: &u64| bytes.is_power_of_two()).or(packing),
            }
        }
        self.compiler.packing.push((self.start + self.output.len(), packing));
    }

    fn parallel(&mut self, directive: &Directive, statement: Tokens) -> Result<()> {
        self.write(directive, "__sl_omp_parallel (");
        if let Some(condition) = directive.clause("if") {
            self.write(directive, "! (");
            self.copy(condition)?;
            self.write(directive, ") ? 1 :");
        }
        match directive.clause("num_threads") {
            Some(count) => self.copy(count)?,
            None => self.write(directive, "0"),
        }
        if directive
            .clause("default")
            .is_some_and(|choice| matches!(self.text(choice.start), "firstprivate" | "private"))
        {
            let reductions = directive.clauses.iter().filter(|(clause, _)| clause == "reduction");
            let reduced = reductions
                .flat_map(|(_, list)| list.start + 2..list.end)
                .filter(|&at| self.compiler.is_identifier(at));
            let shared = self.listed(directive, "shared").into_iter().map(|(name, _)| name);
            let captures: String = shared
                .chain(reduced.map(|at| self.text(at).to_owned()))
                .map(|name| format!(", & {name} "))
                .collect();
            self.write(directive, &format!(", [ = {captures} ] ( ) mutable {{"));
        } else {
            self.write(directive, ", [ & ] {");
        }
        if directive.has("master") || directive.has("masked") {
            self.write(directive, "if ( omp_get_thread_num ( ) != 0 ) return ;");
        }
        if directive.has("for") || directive.has("sections") {
            self.share_work(directive, statement)?;
        } else {
            let privates = self.privates(directive)?;
            self.write(directive, &privates.before);
            self.copy(statement)?;
            self.write(directive, &privates.after);
        }
        self.write(directive, "} ) ;");
        Ok(())
    }

    fn share_work(&mut self, directive: &Directive, statement: Tokens) -> Result<()> {
        let privates = self.privates(directive)?;
        self.write(directive, &format!("{{ {}", privates.before));
        if directive.has("sections") {
            self.write(directive, "int __sl_section = 0 ;");
            self.copy(statement)?;
        } else {
            self.share_loop(directive, statement)?;
        }
        let waits = !directive.has("nowait") && !directive.has("parallel");
        self.write(
            directive,
            &format!("{} {} }}", privates.after, if waits { "__sl_omp_barrier ( ) ;" } else { "" }),
        );
        Ok(())
    }

    /// Gives each thread its trips: one run as libgomp's static schedule does, or chunks in turn.
    fn share_loop(&mut self, directive: &Directive, mut statement: Tokens) -> Result<()> {
        let levels = match directive.clause("collapse") {
            None => 1,
            Some(count) => (self.text(count.start).parse().ok())
                .filter(|levels| count.len() == 1 && (1..=MAX_NESTING).contains(levels))
                .ok_or_else(|| error!(count.start, "`collapse` needs a plain number of loops"))?,
        };
        self.write(directive, "{ long __sl_trips = 1 ;");
        let mut counters = Vec::new();
        for level in 0..levels {
            while level > 0 && self.compiler.word_at(statement.start) == "{" {
                statement = statement.start + 1..statement.end - 1;
            }
            let counter;
            (counter, statement) = self.measure_loop(directive, statement, level)?;
            counters.push(counter);
        }
        self.write(
            directive,
            "long __sl_me = omp_get_thread_num ( ) , __sl_team = omp_get_num_threads ( ) ,",
        );
        let schedule = directive.clause("schedule").unwrap_or_default();
        if schedule.len() > 2 || (!schedule.is_empty() && self.text(schedule.start) == "dynamic") {
            self.write(directive, if schedule.len() > 2 { "__sl_run =" } else { "__sl_run = 1" });
            self.copy(schedule.start + 2..schedule.end)?;
            self.write(directive, ", __sl_from = __sl_me * __sl_run , __sl_gap = __sl_team * __sl_run ;");
        } else {
            let split = "__sl_extra = __sl_trips % __sl_team , __sl_gap = __sl_trips , \
                 __sl_run = __sl_trips / __sl_team + ( __sl_me < __sl_extra ) , \
                 __sl_from = __sl_me * __sl_run + ( __sl_me < __sl_extra ? 0 : __sl_extra ) ;";
            self.write(directive, split);
        }
        let linear = self.listed(directive, "linear");
        for (name, _) in &linear {
            // The last trip writes it back, so every thread must have read it before any starts.
            let copy = format!(
                "auto & __sl_linear_{name} = {name} ; auto __sl_start_{name} = {name} ; __sl_omp_barrier ( ) ;"
            );
            self.write(directive, &copy);
        }
        self.write(
            directive,
            "for ( ; __sl_trips > 0 && __sl_from < __sl_trips ; __sl_from += __sl_gap ) \
             for ( long __sl_trip = __sl_from , \
             __sl_end = __sl_from + __sl_run < __sl_trips ? __sl_from + __sl_run : __sl_trips ; \
             __sl_trip < __sl_end ; __sl_trip ++ ) { long __sl_rest = __sl_trip ;",
        );
        for (level, counter) in counters.iter().enumerate().rev() {
            let trip = if level == 0 { "__sl_rest".into() } else { format!("__sl_rest % __sl_trips{level}") };
            self.write(directive, &format!("{counter} = __sl_first{level} + {trip} * __sl_step{level} ;"));
            if level > 0 {
                self.write(directive, &format!("__sl_rest /= __sl_trips{level} ;"));
            }
        }
        for (name, step) in &linear {
            self.write(directive, &format!("auto {name} = __sl_start_{name} ; {name} += __sl_trip * ( 0 +"));
            if step.is_empty() {
                self.write(directive, "1")
            } else {
                self.copy(step.clone())?
            }
            self.write(directive, ") ;");
        }
        self.copy(statement)?;
        for (name, _) in &linear {
            self.write(
                directive,
                &format!("if ( __sl_trip == __sl_trips - 1 ) __sl_linear_{name} = {name} ;"),
            );
        }
        self.write(directive, &"} ".repeat(counters.len() + 2));
        Ok(())
    }

    /// Opens a block with a private counter for one loop of a nest, and multiplies `__sl_trips` by its trips.
    /// Gives the counter's name and the loop's body.
    fn measure_loop(
        &mut self,
        directive: &Directive,
        statement: Tokens,
        level: u32,
    ) -> Result<(String, Tokens)> {
        let compiler = &*self.compiler;
        let open = statement.start + 1;
        let malformed =
            || error!(statement.start, "`#pragma omp for` needs a loop like `for (i = a; i < b; i += c)`");
        if compiler.word_at(statement.start) != "for" || compiler.word_at(open) != "(" {
            return Err(malformed());
        }
        let close = compiler.tokens[open].closer;
        let equals = compiler.find_stop(open + 1, &["="]);
        let first = compiler.find_stop(equals, &[]);
        let relation = compiler.word_at(first + 2);
        let is_comparison = matches!(relation, "<" | "<=" | ">" | ">=" | "!=");
        if compiler.word_at(equals) != "=" || compiler.word_at(first) != ";" || !is_comparison {
            return Err(malformed());
        }
        let second = compiler.find_stop(first + 3, &[]);
        let counter = self.text(equals - 1).to_owned();
        if equals == open + 2 {
            self.write(directive, &format!("typeof ( {counter} ) __sl_counter ; {{ typeof ( __sl_counter )"));
        } else {
            self.write(directive, "{");
        }
        self.copy(open + 1..first + 1)?;
        self.write(directive, &format!("const auto __sl_first{level} = {counter} ; long __sl_span = ("));
        self.copy(first + 3..second)?;
        self.write(directive, &format!(") - ( __sl_first{level} + 0L ) ;"));
        self.copy(second + 1..close)?;
        let step = format!("__sl_step{level}");
        let trips = format!("__sl_trips{level}");
        let past_end =
            if matches!(relation, "<=" | ">=") { "0".into() } else { format!("( {step} > 0 ? 1 : - 1 )") };
        self.write(
            directive,
            &format!(
                "; long {step} = ( {counter} + 0L ) - ( __sl_first{level} + 0L ) , \
                 {trips} = ( __sl_span + {step} - {past_end} ) / {step} ; __sl_trips *= {trips} > 0 ? {trips} : 0 ;"
            ),
        );
        Ok((counter, close + 1..statement.end))
    }

    /// The names in the clauses of this kind, each with what follows its clause's colon.
    fn listed(&self, directive: &Directive, kind: &str) -> Vec<(String, Tokens)> {
        let mut names = Vec::new();
        for (_, list) in directive.clauses.iter().filter(|(clause, _)| clause == kind) {
            let colon = list.clone().find(|&at| self.text(at) == ":").unwrap_or(list.end);
            let own = (list.start..colon).filter(|&at| self.compiler.is_identifier(at));
            names.extend(own.map(|at| (self.text(at).to_owned(), (colon + 1).min(list.end)..list.end)));
        }
        names
    }

    /// A `single` whose thread hands its values of some variables to the others.
    fn broadcast(&mut self, directive: &Directive, statement: Tokens) -> Result<()> {
        let names: Vec<String> =
            self.listed(directive, "copyprivate").into_iter().map(|(name, _)| name).collect();
        self.write(directive, "{ bool __sl_is_source = __sl_omp_single ( ) ; if ( __sl_is_source )");
        self.copy(statement)?;
        let addresses: String = names.iter().map(|name| format!("& {name} , ")).collect();
        let copy = |(index, name)| format!("{name} = * ( typeof ( {name} ) * ) __sl_values [ {index} ] ; ");
        let copies: String = names.iter().enumerate().map(copy).collect();
        self.write(
            directive,
            &format!(
                "void * __sl_own [ ] = {{ {addresses} }} , * * __sl_values = __sl_omp_broadcast ( __sl_is_source , __sl_own ) ; \
                 if ( ! __sl_is_source ) {{ {copies} }} __sl_omp_barrier ( ) ; }}"
            ),
        );
        Ok(())
    }

    fn privates(&self, directive: &Directive) -> Result<Privates> {
        let mut aliases = String::new();
        let mut copies = String::new();
        let mut results = String::new();
        for (clause, list) in &directive.clauses {
            let operator = self.text(list.start);
            let names = match clause.as_str() {
                "private" | "firstprivate" => list.clone(),
                "reduction" => list.start + 2..list.end,
                "lastprivate" | "ordered" | "copyin" => {
                    return Err(Error::unsupported(directive.at, &format!("the OpenMP clause `{clause}`")));
                }
                _ => continue,
            };
            for name in names.filter(|&at| self.compiler.is_identifier(at)).map(|at| self.text(at)) {
                let shared = format!("__sl_shared_{name}");
                aliases += &format!("auto & {shared} = {name} ; ");
                let initial = match (clause.as_str(), operator) {
                    ("private", _) => String::new(),
                    ("reduction", "+" | "-" | "^" | "|" | "||") => "{ }".to_owned(),
                    ("reduction", "*") => "= 1".to_owned(),
                    // Any value that it has had will do, so this read is no race with another thread's result.
                    ("reduction", _) => format!("= * ( typeof ( {shared} ) volatile * ) & {shared}"),
                    _ => format!("= {shared}"),
                };
                copies += &format!("typeof ( {shared} ) {name} {initial} ; ");
                results += &match (clause.as_str(), operator) {
                    ("reduction", "min") => format!("if ( {name} < {shared} ) {shared} = {name} ; "),
                    ("reduction", "max") => format!("if ( {name} > {shared} ) {shared} = {name} ; "),
                    ("reduction", "-") => format!("{shared} += {name} ; "),
                    ("reduction", _) => format!("{shared} = {shared} {operator} {name} ; "),
                    _ => String::new(),
                };
            }
        }
        if !results.is_empty() {
            results = format!("__sl_omp_lock ( ) ; {results} __sl_omp_unlock ( ) ;");
        }
        Ok(Privates { before: format!("{aliases} {{ {copies} {{"), after: format!("}} {results} }}") })
    }
}
