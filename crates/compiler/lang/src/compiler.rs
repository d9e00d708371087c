//! The state of a compilation, and moving the parser from one place to another.

use std::mem;

use streamlanes_model::Diagnostic;
use streamlanes_preprocessor::{self as preprocessor, Interner};

use crate::Options;
use crate::common::*;
use crate::declarations::names::Name;
use crate::limits::Budget;
use crate::program::table::Table;
use crate::statements::BodyState;
use crate::tokens::Token;

/// One pass over one source file.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Unit {
    pub file: usize,
    pub is_c: bool,
    /// `__CUDA_ARCH__` is defined, and only device code is taken from this pass.
    pub device_pass: bool,
}

/// A place to parse later.
#[derive(Clone, Copy, Debug)]
pub struct Source {
    pub at: Pos,
    pub scope: ScopeId,
}

/// What a `>` outside of brackets ends.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Angle {
    #[default]
    Nothing,
    TemplateArguments,
    Launch,
}

#[derive(Clone, Default)]
pub struct Context {
    pub function: Option<FunctionId>,
    /// Stands for `this` in the default initializers of an aggregate's members.
    pub this: Option<Expr>,
    pub body: BodyState,
    /// A template's own parameters are in scope without values.
    pub dependent: bool,
    /// In `sizeof`, `decltype` or a constant: nothing named here is captured or emitted.
    pub unevaluated: bool,
    pub angle: Angle,
    pub extern_c: bool,
    /// The user's code that led here, where errors in built-in headers are shown.
    pub origin: Option<Pos>,
}

/// Names that no identifier can spell.
#[derive(Clone, Copy)]
pub struct SpecialNames {
    pub none: Symbol,
    pub constructor: Symbol,
    pub destructor: Symbol,
    pub conversion: Symbol,
    pub assign: Symbol,
    pub call: Symbol,
}

#[derive(Clone)]
pub struct Compiler {
    pub options: Options,
    pub interner: Interner,
    pub special: SpecialNames,
    pub files: Vec<ir::File>,
    pub diagnostics: Vec<Diagnostic>,
    pub tokens: Vec<Token>,
    /// So many of the first tokens are the prelude's, as it has them.
    pub prelude_tokens: usize,
    /// Where `#pragma pack` changes the greatest alignment of members.
    pub packing: Vec<(Pos, Option<u64>)>,

    pub at: Pos,
    pub scope: ScopeId,
    pub context: Context,
    pub unit: Unit,
    pub global: ScopeId,
    /// The source file of each pass so far.
    pub unit_files: Vec<usize>,
    /// The prelude of the next pass has been parsed already.
    pub is_unit_open: bool,

    pub types: TypeTable,
    pub scopes: Table<Scope>,
    pub classes: Table<Class>,
    pub enums: Table<Enum>,
    pub functions: Table<Function>,
    pub variables: Table<Variable>,
    pub templates: Table<Template>,

    pub instances: FxHashMap<(TemplateId, Arguments), Result<Entity>>,
    pub template_names: FxHashSet<Symbol>,
    /// Names with template arguments, which are often parsed once to classify and again to use.
    pub parsed_names: FxHashMap<(Pos, ScopeId), (Name, Pos)>,
    /// The place and declared type of the last name used in an expression, for `decltype`.
    pub last_named: Option<(Pos, Type)>,
    /// Functions that the program may run and whose bodies are still to be compiled.
    pub needed: Vec<FunctionId>,
    /// Member functions and the like, which are compiled when the outermost class is complete.
    pub postponed: Vec<FunctionId>,
    pub open_classes: u32,
    /// Names in statements that failed: not finding one of them later is no news.
    pub tainted: FxHashSet<Symbol>,
    /// The user's places that have been blamed for an error in a built-in header.
    pub blamed: FxHashSet<Pos>,
    pub lacks_device_runtime: bool,
    pub depends_on_gpu: bool,
    pub errors: u32,
    pub halted: bool,
    pub budget: Budget,
    /// Set if the syntax is wanted.
    pub notes: Option<crate::syntax::Notes>,
    bindings: u32,
}

impl Compiler {
    pub fn new(
        mut interner: Interner,
        files: Vec<ir::File>,
        diagnostics: Vec<Diagnostic>,
        options: Options,
    ) -> Self {
        let special = SpecialNames {
            none: interner.intern("(unnamed)"),
            constructor: interner.intern("(constructor)"),
            destructor: interner.intern("(destructor)"),
            conversion: interner.intern("(conversion)"),
            assign: interner.intern("operator="),
            call: interner.intern("operator()"),
        };
        Self {
            options,
            interner,
            special,
            files,
            diagnostics,
            tokens: Vec::new(),
            prelude_tokens: 0,
            packing: Vec::new(),
            at: 0,
            scope: ScopeId::default(),
            context: Context::default(),
            unit: Unit::default(),
            global: ScopeId::default(),
            unit_files: Vec::new(),
            is_unit_open: false,
            types: TypeTable::new(),
            scopes: Table::default(),
            classes: Table::default(),
            enums: Table::default(),
            functions: Table::default(),
            variables: Table::default(),
            templates: Table::default(),
            instances: FxHashMap::default(),
            template_names: FxHashSet::default(),
            parsed_names: FxHashMap::default(),
            last_named: None,
            needed: Vec::new(),
            postponed: Vec::new(),
            open_classes: 0,
            tainted: FxHashSet::default(),
            blamed: FxHashSet::default(),
            lacks_device_runtime: false,
            depends_on_gpu: false,
            errors: 0,
            halted: false,
            budget: Budget::default(),
            notes: None,
            bindings: 0,
        }
    }

    pub fn open_unit(&mut self, unit: Unit) {
        self.unit = unit;
        self.unit_files.push(unit.file);
        self.global = self.add_scope(None, ScopeKind::Namespace(None));
        self.scope = self.global;
    }

    pub fn compile_unit(&mut self, unit: Unit, tokens: &[preprocessor::Token]) {
        if !mem::take(&mut self.is_unit_open) {
            self.open_unit(unit);
        }
        self.depends_on_gpu |= unit.device_pass;
        self.at = self.tokens.len();
        match self.load_tokens(tokens) {
            Ok(()) => self.translation_unit(),
            Err(error) => self.report(error),
        }
    }

    pub fn here(&self) -> Source {
        Source { at: self.at, scope: self.scope }
    }

    /// The place that a user would blame for what is being compiled now.
    pub fn user_place(&self) -> Option<Pos> {
        let last = self.at.saturating_sub(1);
        if self.tokens[last].built_in { self.context.origin } else { Some(last) }
    }

    /// Parses other tokens as part of the current function, as for a default argument.
    pub fn elsewhere<T>(&mut self, source: Source, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let origin = self.user_place();
        let origin = mem::replace(&mut self.context.origin, origin);
        let back = self.here();
        self.at = source.at;
        self.scope = source.scope;
        let result = self.with_angle(Angle::Nothing, |this| this.nested(work));
        self.at = back.at;
        self.scope = back.scope;
        self.context.origin = origin;
        result
    }

    /// Parses other tokens that have nothing to do with the current function.
    pub fn detached<T>(&mut self, source: Source, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let fresh = Context { origin: self.user_place(), ..Context::default() };
        let context = mem::replace(&mut self.context, fresh);
        let open_classes = mem::take(&mut self.open_classes);
        let postponed = mem::take(&mut self.postponed);
        let result = self.elsewhere(source, work);
        self.context = context;
        self.open_classes = open_classes;
        self.postponed = postponed;
        result
    }

    pub fn in_scope<T>(&mut self, scope: ScopeId, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = mem::replace(&mut self.scope, scope);
        let result = work(self);
        self.scope = outer;
        result
    }

    pub fn in_new_scope<T>(&mut self, kind: ScopeKind, work: impl FnOnce(&mut Self) -> T) -> T {
        let scope = self.add_scope(Some(self.scope), kind);
        self.in_scope(scope, work)
    }

    pub fn with_angle<T>(&mut self, angle: Angle, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = mem::replace(&mut self.context.angle, angle);
        let result = work(self);
        self.context.angle = outer;
        result
    }

    pub fn unevaluated<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = mem::replace(&mut self.context.unevaluated, true);
        let result = work(self);
        self.context.unevaluated = outer;
        result
    }

    /// Parses ahead and comes back.
    pub fn lookahead<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let back = self.here();
        let result = work(self);
        self.at = back.at;
        self.scope = back.scope;
        result
    }

    pub fn new_binding(&mut self) -> BindingId {
        self.bindings += 1;
        BindingId(self.bindings)
    }

    pub fn text(&self, symbol: Symbol) -> &str {
        self.interner.text(symbol)
    }

    pub fn intern(&mut self, text: &str) -> Symbol {
        self.interner.intern(text)
    }

    /// Whether the rules of C apply here. Built-in headers are C++ whoever includes them.
    pub fn in_c(&self) -> bool {
        self.unit.is_c && !self.tokens[self.at].built_in
    }
}
