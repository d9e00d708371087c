//! From typed trees to IR. Starting at `main`, each function is lowered once for each side that
//! reaches it, which is also where calls from the wrong side are found.

mod builder;
mod call_sites;
mod calls;
mod cleanups;
mod debug_buffers;
mod debug_lines;
mod debug_types;
mod expressions;
mod globals;
mod statements;
mod symbols;

use ir::Side;
use streamlanes_model::{Diagnostic, DiagnosticKind};

use self::builder::Builder;
use self::globals::{GlobalKey, Pointers};
use self::symbols::Symbols;
use crate::common::*;

/// The user's call that led into built-in code, and the function that it called.
type Blame = Option<(Pos, FunctionId)>;

struct Job {
    function: FunctionId,
    side: Side,
    id: ir::FunctionId,
    blame: Blame,
}

struct Linker<'a> {
    compiler: &'a mut Compiler,
    symbols: Symbols,
    program: ir::Program,
    functions: FxHashMap<(FunctionId, Side), ir::FunctionId>,
    jobs: std::collections::VecDeque<Job>,
    globals: FxHashMap<GlobalKey, ir::GlobalId>,
    unlinked: Vec<Pointers>,
    externs: FxHashMap<Symbol, ir::ExternId>,
    locations: FxHashMap<ir::Location, ir::LocationId>,
    /// In a program with a `try`: the flag of an exception in flight, and who can raise it.
    exceptions: Option<(VariableId, FxHashSet<FunctionId>)>,
    /// Unreachable functions are lowered only for their errors, and need not link.
    is_checking: bool,
    notes: Option<debug_lines::Notes>,
}

pub fn link(compiler: &mut Compiler) -> Option<(ir::Program, Option<ir::DebugInfo>)> {
    let is_main = |&function: &FunctionId| {
        let function = &compiler[function];
        compiler.text(function.name) == "main"
            && compiler[function.home].parent.is_none()
            && function.body.is_some()
    };
    let main = compiler.touched_functions().find(is_main);
    let program = ir::Program { files: compiler.files.clone(), ..ir::Program::default() };
    let mut linker = Linker {
        symbols: Symbols::default(),
        exceptions: None,
        notes: compiler.options.debug_info.then(Default::default),
        compiler,
        program,
        functions: FxHashMap::default(),
        jobs: Default::default(),
        globals: FxHashMap::default(),
        unlinked: Vec::new(),
        externs: FxHashMap::default(),
        locations: FxHashMap::default(),
        is_checking: false,
    };
    let entry = main
        .map(|main| linker.compiler.write_entry(main))
        .transpose()
        .map_err(|error| linker.compiler.report(error))
        .ok()?;
    linker.index_symbols();
    linker.exceptions = linker.compiler.throwing_functions();
    if let Some(entry) = entry {
        linker.program.entry = linker.function_id(entry, Side::Host, None);
        linker.run_jobs();
    }
    let debug_info = linker.finish_notes();
    let program = linker.check_the_rest();
    if main.is_none() {
        let error = Diagnostic::error("the program has no `main` function");
        compiler.diagnostics.push(Diagnostic { kind: DiagnosticKind::MissingMain, ..error });
    }
    Some((program, debug_info))
}

impl Compiler {
    /// Leaves out the prelude's functions that the program has neither used nor declared again.
    fn touched_functions(&self) -> impl Iterator<Item = FunctionId> + use<> {
        let ids: Vec<_> = self.functions.touched().map(|index| FunctionId(index as u32)).collect();
        ids.into_iter()
    }

    /// Writes the function that runs the initializers of globals, then `main`, then `exit`.
    fn write_entry(&mut self, main: FunctionId) -> Result<FunctionId> {
        let Function { at, home, unit, .. } = self[main];
        self.at = at;
        self.scope = home;
        self.global = home;
        self.unit = unit;
        let text = self.pointer_to(Type::CHAR);
        let signature = Signature {
            result: Type::INT,
            parameters: vec![Type::INT, self.pointer_to(text)],
            ..Signature::default()
        };
        let name = self.intern("(start)");
        let entry = self.add_function(self.blank_function(name, home, Rc::new(signature), at));
        self.need_function(entry);
        self.write_forwarder(entry, |this, mut arguments| {
            let wanted = this[main].signature.parameters.clone();
            arguments.resize(wanted.len(), constant(0, Type::NULL, at));
            let arguments = arguments
                .into_iter()
                .zip(wanted)
                .map(|(value, ty)| this.rvalue(value).map(|value| retyped(&value, ty)))
                .collect::<Result<_>>()?;
            let status = this.function_call(main, None, arguments, true, at)?;
            let status = if status.ty.is_void() { comma(status, constant(0, Type::INT, at)) } else { status };
            let exit = this.call_support_at(
                "exit",
                vec![status],
                this[main].body.as_ref().map_or(at, |body| body.end),
            )?;
            this.compile_needed_functions();
            let initializers = this.initializers();
            let call = |initializer| this.function_call(initializer, None, Vec::new(), true, at);
            let calls = initializers.into_iter().map(call).chain([Ok(exit)]);
            let calls = calls.map(|call| call.map(Stmt::Expression)).collect::<Result<_>>()?;
            Ok(prvalue(Kind::Statements(calls, constant(0, Type::INT, at)), Type::INT, at))
        })?;
        Ok(entry)
    }

    /// Those of the built-in headers first, and each inline variable's only once.
    fn initializers(&self) -> Vec<FunctionId> {
        let is_run = |variable: &&Variable| {
            !variable.unit.device_pass && variable.storage != Some(ir::Storage::ThreadLocal)
        };
        let mut initializers: Vec<FunctionId> =
            self.variables.iter().filter(is_run).filter_map(|variable| variable.initializer).collect();
        initializers.sort_by_key(|&function| (!self.tokens[self[function].at].built_in, self[function].at));
        let mut seen = FxHashSet::default();
        initializers.retain(|&function| {
            self[function].is_needed && self[function].body.is_some() && seen.insert(self[function].name)
        });
        initializers
    }

    fn throwing_functions(&self) -> Option<(VariableId, FxHashSet<FunctionId>)> {
        self.touched_functions()
            .map(|id| &self[id])
            .find(|function| function.is_needed && function.body.as_ref().is_some_and(|body| body.has_try))?;
        let flag = self.variables.iter().position(|variable| self.text(variable.name) == "__sl_unwinding")?;
        let (mut users, mut pending) = (FxHashMap::<FunctionId, Vec<FunctionId>>::default(), Vec::new());
        for id in self.touched_functions().filter(|&id| self[id].is_needed) {
            let function = &self[id];
            let is_elsewhere = function.body.is_none() && !self.tokens[function.at].built_in;
            if function.calls_indirectly || is_elsewhere || self.text(function.name) == "__sl_raise" {
                pending.push(id);
            }
            function.uses.iter().for_each(|&used| users.entry(used).or_default().push(id));
        }
        let mut throwing = FxHashSet::default();
        while let Some(function) = pending.pop() {
            if self[function].name != self.special.destructor && throwing.insert(function) {
                pending.extend(users.remove(&function).unwrap_or_default());
            }
        }
        Some((VariableId(flag as u32), throwing))
    }

    /// Whether a function can be called on a side. With no keyword, a user's is for the host alone.
    fn runs_on(&self, function: FunctionId, side: Side) -> bool {
        let Function { attributes, at, name, class, is_defaulted, .. } = self[function];
        if attributes.host || attributes.device || attributes.global {
            return if side == Side::Host { attributes.host } else { attributes.device };
        }
        let is_lambda = class
            .or(self.scope_class(self[function].home))
            .is_some_and(|class| self[class].closure.is_some());
        let is_dispatcher = self.text(name).starts_with("(dispatch");
        side == Side::Host
            || self.tokens[at].built_in
            || is_defaulted
            || attributes.is_constexpr
            || is_lambda
            || is_dispatcher
    }
}

impl Linker<'_> {
    fn location(&mut self, at: Pos) -> ir::LocationId {
        let span = self.compiler.tokens[at].span;
        let location =
            ir::Location { file: span.file, line: span.line, column: span.column, inlined_at: None };
        *self.locations.entry(location).or_insert_with(|| {
            self.program.locations.push(location);
            ir::LocationId(self.program.locations.len() as u32 - 1)
        })
    }

    fn function_id(&mut self, function: FunctionId, side: Side, blame: Blame) -> ir::FunctionId {
        let function = self.definition(function, side);
        let next = ir::FunctionId(self.functions.len() as u32);
        *self.functions.entry((function, side)).or_insert_with(|| {
            self.jobs.push_back(Job { function, side, id: next, blame });
            next
        })
    }

    fn run_jobs(&mut self) {
        while let Some(job) = self.jobs.pop_front() {
            debug_assert_eq!(job.id.index(), self.program.functions.len());
            let function = Builder::lower(self, &job);
            self.program.functions.push(function);
            self.link_pointers();
        }
    }

    /// Finds the errors in the user's functions that nothing calls, and gives the program without them.
    fn check_the_rest(mut self) -> ir::Program {
        let program = &self.program;
        let functions = program.functions.len();
        let globals = program.globals.len();
        let externs = program.externs.len();
        self.is_checking = true;
        for id in self.compiler.touched_functions() {
            let Function { attributes, at, unit, is_needed, ref body, ref instance_of, .. } =
                self.compiler[id];
            let is_device_only = attributes.global || (attributes.device && !attributes.host);
            let is_checked = is_device_only
                || (!attributes.device && !unit.device_pass && self.compiler[id].class.is_none());
            if is_checked
                && body.is_some()
                && (is_needed || instance_of.is_none())
                && !self.compiler.tokens[at].built_in
            {
                self.function_id(id, if is_device_only { Side::Device } else { Side::Host }, None);
            }
        }
        self.run_jobs();
        self.program.functions.truncate(functions);
        self.program.globals.truncate(globals);
        self.program.externs.truncate(externs);
        self.program
    }

    fn report(&mut self, error: Error, blame: Blame) {
        self.compiler.context.origin = blame.map(|blame| blame.0);
        self.compiler.report(error);
    }
}
