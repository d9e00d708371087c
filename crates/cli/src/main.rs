//! The `streamlanes` command. Its standard output holds only what was asked for; all that
//! Streamlanes has to say goes to standard error.

mod arguments;
mod capture;
mod check;
mod compare;
mod course;
mod destination;
mod devices;
mod execute;
mod fix;
mod input;
mod kernels;
mod link;
mod mark;
mod memory;
mod outputs;
mod own_gpu;
mod print;
mod report;
mod run;
mod saved_file;
mod session;
mod sources;
mod sweep;
mod terminal;
mod what_if;

use arguments::{Arguments, Command};
use clap::{CommandFactory, Parser};
use std::process::ExitCode;

/// The exit status when a program was refused or stopped.
const REFUSED: u8 = 2;

/// Why a command could not be carried out.
enum Failure {
    Message(String),
    /// The reason has been printed.
    Reported,
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self::Message(message)
    }
}

fn main() -> ExitCode {
    let command = Arguments::parse().command;
    // The compiler recurses as deeply as its limits allow, which takes more than a main thread has.
    let worker =
        std::thread::Builder::new().stack_size(streamlanes_engine::STACK_BYTES).spawn(|| dispatch(command));
    let outcome = match worker {
        Ok(worker) => worker
            .join()
            .unwrap_or_else(|_| Err("Streamlanes itself failed; please report this".to_owned().into())),
        Err(error) => Err(format!("cannot start: {error}").into()),
    };
    if let Err(Failure::Message(message)) = &outcome {
        report::error(message);
    }
    outcome.unwrap_or(REFUSED).into()
}

fn dispatch(command: Command) -> Result<u8, Failure> {
    match command {
        Command::Run { input, limits, pictures } => run::run(&input, &limits, &pictures),
        Command::Check { input, limits, json } => check::check(&input, &limits, json),
        Command::Fix { input, limits, write, pipeline } => fix::fix(&input, &limits, write, pipeline),
        Command::WhatIf { input, limits, only, json } => {
            what_if::what_if(input, &limits, only.as_deref(), json)
        }
        Command::Kernels { input, limits, json } => kernels::kernels(&input, &limits, json),
        Command::Compare { input, limits, to_device, json } => {
            compare::compare(&input, &limits, to_device, json)
        }
        Command::Sweep { input, limits, vary, json } => sweep::sweep(&input, &limits, vary.as_deref(), json),
        Command::Outputs { input, search, json } => outputs::outputs(&input, &search, json),
        Command::Link { input, base_url } => link::link(&input, &base_url),
        Command::Devices { json } => devices::devices(json),
        Command::Calibrate { output } => own_gpu::calibrate(output.as_deref()),
        Command::Lessons { json } => course::lessons(json),
        Command::Mark { challenge, inputs } => mark::mark(&challenge, &inputs),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "streamlanes", &mut script);
            print::print(&String::from_utf8_lossy(&script))
        }
    }
}
