//! From a job's files to an optimized program whose every extern is supplied.

use crate::api::Callable;
use streamlanes_ir::{DebugInfo, LocationId, Program};
use streamlanes_lang::{Options, Prelude, Sources};
use streamlanes_model::{
    Diagnostic, DiagnosticKind, FigureOutOfRange, Job, Level, MAX_FILES, MAX_GPUS, Profile, SourceFile,
};

/// The oldest architecture that code is compiled for, since a profile never takes a language
/// feature away.
const OLDEST_ARCHITECTURE: u32 = 350;

#[derive(Clone)]
pub(crate) struct Compiled {
    pub program: Program,
    pub profile: Profile,
    /// One for each of the program's externs.
    pub callables: Vec<Callable>,
    pub diagnostics: Vec<Diagnostic>,
    pub depends_on_gpu: bool,
}

/// Everything that the compiler has to say about the job, without running it.
pub fn check(job: &Job) -> Vec<Diagnostic> {
    compile(job).map_or_else(|errors| errors, |compiled| compiled.diagnostics)
}

thread_local!(static PRELUDE: Prelude = Prelude::read(&JobSources(&[])));

/// The job's code as the compiler reads it, or `None` if it has an error.
pub fn read_syntax(job: &Job) -> Option<streamlanes_lang::Syntax> {
    let options = options(job, &checked_profile(job).ok()?);
    let units = streamlanes_preprocessor::translation_units(&job.files);
    PRELUDE.with(|prelude| streamlanes_lang::read_syntax(prelude, &units, &JobSources(&job.files), &options))
}

fn options(job: &Job, profile: &Profile) -> Options {
    let (major, minor) = profile.compute_capability;
    let per_thread =
        job.settings.per_thread_default_stream.then(|| "CUDA_API_PER_THREAD_DEFAULT_STREAM=1".into());
    Options {
        defines: job.settings.defines.iter().cloned().chain(per_thread).collect(),
        cuda_arch: (major.min(99) * 100 + minor.min(9) * 10).max(OLDEST_ARCHITECTURE),
        clock_khz: profile.clock_khz,
        sms: profile.sms,
        debug_info: false,
    }
}

pub(crate) fn compile(job: &Job) -> Result<Compiled, Vec<Diagnostic>> {
    compile_edited(job, None)
}

/// Changes a program that has debug information, before it is optimized.
type Edit<'a> = &'a mut dyn FnMut(&mut Program, DebugInfo);

pub(crate) fn compile_edited(job: &Job, edit: Option<Edit>) -> Result<Compiled, Vec<Diagnostic>> {
    let profile = checked_profile(job).map_err(|error| vec![Diagnostic::error(error.to_string())])?;
    let options = Options { debug_info: edit.is_some(), ..options(job, &profile) };
    if job.files.len() > MAX_FILES {
        let error = Diagnostic::error(format!("the program has more than the limit of {MAX_FILES} files"));
        return Err(vec![Diagnostic { kind: DiagnosticKind::Limit, ..error }]);
    }
    let units = streamlanes_preprocessor::translation_units(&job.files);
    if units.is_empty() {
        return Err(vec![Diagnostic::error("there is no file to compile; give one the ending .cu")]);
    }
    let compilation = PRELUDE
        .with(|prelude| streamlanes_lang::compile_after(prelude, &units, &JobSources(&job.files), &options));
    let mut diagnostics = compilation.diagnostics;
    let Some(mut program) = compilation.program else { return Err(diagnostics) };
    diagnostics.extend(crate::unset_variables::warnings(&program));
    if let Some((edit, info)) = edit.zip(compilation.debug_info) {
        edit(&mut program, info);
    }
    streamlanes_optimizer::optimize(&mut program);
    streamlanes_optimizer::match_hardware(&mut program, job.settings.fmad);
    diagnostics.extend(crate::limits::exceeded(&program, units.len()));

    let mut callables = Vec::new();
    for function in &program.externs {
        match Callable::find(&function.name) {
            Some(callable) => callables.push(callable),
            None => diagnostics.push(undefined(&program, function)),
        }
    }
    if diagnostics.iter().any(|diagnostic| diagnostic.level == Level::Error) {
        return Err(diagnostics);
    }
    Ok(Compiled { program, profile, callables, diagnostics, depends_on_gpu: compilation.depends_on_gpu })
}

#[derive(Debug, thiserror::Error)]
enum HardwareError {
    #[error("there is no GPU called `{0}`; choose one of {known}", known = built_in_ids().join(", "))]
    UnknownGpu(String),
    #[error(transparent)]
    Figure(#[from] FigureOutOfRange),
    #[error("the number of GPUs is {0}, but must be from 1 to {MAX_GPUS}")]
    Count(u32),
}

fn built_in_ids() -> Vec<String> {
    Profile::all().into_iter().map(|profile| profile.id).collect()
}

fn checked_profile(job: &Job) -> Result<Profile, HardwareError> {
    let settings = &job.settings;
    let profile = settings.profile().ok_or_else(|| HardwareError::UnknownGpu(settings.device.clone()))?;
    profile.validate()?;
    if !(1..=MAX_GPUS).contains(&settings.gpus) {
        return Err(HardwareError::Count(settings.gpus));
    }
    Ok(profile)
}

fn undefined(program: &Program, function: &streamlanes_ir::Extern) -> Diagnostic {
    let message =
        format!("`{}` is not defined in any file, and Streamlanes does not supply it", function.name);
    Diagnostic {
        length: function.name.len() as u32,
        help: Some("add the file that defines it".into()),
        kind: DiagnosticKind::Unsupported,
        ..error_at(program, function.location, message)
    }
}

pub(crate) fn error_at(program: &Program, location: LocationId, message: String) -> Diagnostic {
    let location = program.locations.get(location.index()).copied().unwrap_or_default();
    let file = program.files.get(location.file as usize).filter(|file| !file.built_in);
    Diagnostic {
        file: file.map(|file| file.name.clone()).unwrap_or_default(),
        line: file.map_or(0, |_| location.line),
        column: location.column,
        ..Diagnostic::error(message)
    }
}

struct JobSources<'a>(&'a [SourceFile]);

impl Sources for JobSources<'_> {
    fn user_file(&self, name: &str) -> Option<String> {
        self.0.iter().find(|file| file.name == name).map(|file| file.text.clone())
    }

    fn built_in(&self, name: &str) -> Option<&'static str> {
        streamlanes_stdlib::header(name)
    }

    fn unsupported(&self, header: &str) -> Option<&'static str> {
        streamlanes_stdlib::unsupported_header(header)
    }

    fn user_file_names(&self) -> Vec<String> {
        self.0.iter().map(|file| file.name.clone()).collect()
    }
}
