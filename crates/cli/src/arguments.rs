//! The commands and their options. The comments here are the text of `--help`.

use crate::own_gpu::DeviceParser;
use clap::{Args, Parser, Subcommand, ValueEnum, ValueHint};
use std::path::PathBuf;
use std::time::Duration;
use streamlanes_model::{MAX_GPUS, Profile, Schedule};

const EXAMPLES: &str = "\
Examples:
  streamlanes run overlap.cu --timeline          run it, and draw what overlapped
  streamlanes run overlap.cu --device c1060      the same on a GPU with one copy engine
  streamlanes run main.cu util.cpp -I inc -- 64  several files, headers and an argument
  streamlanes run big.cu --estimate --svg t.svg  sample a heavy program, and save a picture
  streamlanes check overlap.cu --json            list mistakes for a script
  streamlanes fix overlap.cu --write             mend the mistakes in the file itself
  streamlanes what-if trace.json.gz pin          what pinned memory would gain in a capture
  streamlanes kernels transpose.cu               why each kernel takes as long as it does
  streamlanes outputs printers.cu                every output that CUDA allows
  streamlanes link overlap.cu                    a link that opens it in the app";

const CHANGES: &str = "\
Changes:
  pin                every pageable copy uses pinned memory; the host's waits stay
  no-waits           the host waits only at the end
  upload-stream      uploads go into a stream of their own, and the work that followed each waits for it
  graph              all of it is launched as one graph
  scale:TEXT=FACTOR  kernels whose names hold TEXT take FACTOR times as long
  scale-only:NAME=FACTOR
                     the same for the one kernel with just that name

With a capture, --device gives another GPU's link and copy engines.";

/// See how CUDA streams work, without a GPU
#[derive(Parser)]
#[command(name = "streamlanes", version, after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
#[expect(clippy::large_enum_variant, reason = "there is only ever one")]
pub enum Command {
    /// Run a program on a simulated GPU and print its output
    #[command(after_help = "The exit status is the program's, or 2 if it was refused or stopped.")]
    Run {
        #[command(flatten)]
        input: Input,
        #[command(flatten)]
        limits: Limits,
        #[command(flatten)]
        pictures: Pictures,
    },
    /// Run a program and list the mistakes found in it
    #[command(
        after_help = "The exit status is 1 if there is an error, or else 2 if the program was refused or not checked in full."
    )]
    Check {
        /// Print the findings as JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        input: Input,
        #[command(flatten)]
        limits: Limits,
    },
    /// Print every repair that holds up in a run, as one unified diff
    #[command(after_help = "The exit status is 0, or 2 if the program was refused or stopped.")]
    Fix {
        /// Also apply the diff to the files
        #[arg(long)]
        write: bool,
        /// Also turn a sound but serial program into a pipeline, where its kernels allow that
        #[arg(long)]
        pipeline: bool,
        #[command(flatten)]
        input: Input,
        #[command(flatten)]
        limits: Limits,
    },
    /// Predict the total time after some changes, or list the changes by gain
    #[command(override_usage = "streamlanes what-if [OPTIONS] <INPUT>... [CHANGE]...", after_help = CHANGES)]
    WhatIf {
        /// Print the totals as JSON, in microseconds
        #[arg(long)]
        json: bool,
        /// Change only the operations whose names hold this
        #[arg(long, value_name = "TEXT")]
        only: Option<String>,
        #[command(flatten)]
        input: Input,
        #[command(flatten)]
        limits: Limits,
    },
    /// Run a program and say what bounds each kernel, and which lines lose most
    Kernels {
        /// Print the list as JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        input: Input,
        #[command(flatten)]
        limits: Limits,
    },
    /// Compare two runs, and split the difference by its causes
    #[command(override_usage = "streamlanes compare [OPTIONS] <BEFORE> [AFTER]")]
    Compare {
        /// Print the totals as JSON, in microseconds
        #[arg(long)]
        json: bool,
        /// The GPU of the second run, which is of the same input if there is only one
        #[arg(long, value_name = "ID|FILE", value_parser = DeviceParser, ignore_case = true)]
        to_device: Option<Profile>,
        #[command(flatten)]
        input: Input,
        #[command(flatten)]
        limits: Limits,
    },
    /// Print the total time for each value of a constant, or list what can be varied
    Sweep {
        /// Print the list as JSON
        #[arg(long)]
        json: bool,
        /// A whole-number constant of the program, a scenario's Chunks or Streams, or GPU
        #[arg(long, value_name = "NAME[=1,2,...]")]
        vary: Option<String>,
        #[command(flatten)]
        input: Input,
        #[command(flatten)]
        limits: Limits,
    },
    /// List every output that CUDA's guarantees allow, whatever the GPU
    #[command(
        after_help = "The exit status is 0, or 2 if the program was refused. With --is-possible it is 0 for yes, \
            1 for no and 2 if a bound was hit first."
    )]
    Outputs {
        /// Print the list as JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        input: Input,
        #[command(flatten)]
        search: Search,
    },
    /// Print a link that holds the whole program and its settings
    Link {
        /// Where the app is served
        #[arg(long, value_name = "URL", default_value = "http://127.0.0.1:8080/")]
        base_url: String,
        #[command(flatten)]
        input: Input,
    },
    /// List the GPUs that can be simulated
    Devices {
        /// Print every figure, as JSON
        #[arg(long)]
        json: bool,
    },
    /// Print a CUDA program that measures a real GPU; --device takes what that prints
    Calibrate {
        /// Save it as a new file instead
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// List the lessons; `lesson:ID` is an input to any command
    Lessons {
        /// Print the list as JSON
        #[arg(long)]
        json: bool,
    },
    /// Mark answers to a challenge or a question, and print a row of CSV for each
    Mark {
        /// `lesson:ID`, or the link of a lesson
        challenge: String,
        /// Links, source files, scenario files, or class lists (.csv, .tsv, .txt, .md, or - for standard input)
        #[arg(required = true, value_name = "INPUT", value_hint = ValueHint::FilePath)]
        inputs: Vec<String>,
    },
    /// Print a script that completes this command in a shell
    Completions { shell: clap_complete::Shell },
}

/// An option that is given replaces the setting in a scenario file or link.
#[derive(Args, Clone)]
#[command(next_help_heading = "Program")]
pub struct Input {
    /// Source files (`-` reads standard input), board notation, a scenario file, a link, `lesson:ID` or a capture
    #[arg(required = true, value_name = "INPUT", value_hint = ValueHint::FilePath)]
    pub inputs: Vec<String>,
    /// Also look for headers in this folder
    #[arg(short = 'I', value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub include_folders: Vec<String>,
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    pub defines: Vec<String>,
    /// Whether kernels fuse a product and a sum, as for nvcc [default: true]
    #[arg(long, value_name = "BOOL")]
    pub fmad: Option<bool>,
    /// Let kernels call std::min and std::max, as for nvcc
    #[arg(long)]
    pub expt_relaxed_constexpr: bool,
    /// Set a variable for getenv; the real environment is never passed on
    #[arg(long = "env", value_name = "NAME=VALUE", value_parser = assignment)]
    pub environment: Vec<String>,
    /// Arguments for the program
    #[arg(last = true, value_name = "ARGS")]
    pub arguments: Vec<String>,
    /// Take only this step of a capture, counting from 1
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub step: Option<u32>,
    /// The GPU to simulate, or a file of what the calibration program or deviceQuery printed [default: h100]
    #[arg(long, value_name = "ID|FILE", value_parser = DeviceParser, ignore_case = true, help_heading = "GPU")]
    pub device: Option<Profile>,
    /// As under Windows or WSL: work waits in command buffers, and a GeForce has one copy engine
    #[arg(long, help_heading = "GPU")]
    pub windows: bool,
    /// How many GPUs there are [default: 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_GPUS)), help_heading = "GPU")]
    pub gpus: Option<u32>,
    /// What stream 0 means, as for nvcc [default: legacy]
    #[arg(long, value_name = "KIND", help_heading = "GPU")]
    pub default_stream: Option<DefaultStream>,
    /// Leave out overheads, and let each operation last a whole unit, as on a blackboard
    #[arg(long, help_heading = "GPU")]
    pub ideal_units: bool,
    /// Play an order that `outputs` or `check` gave, instead of the hardware's
    #[arg(long, value_name = "JSON", value_parser = schedule, help_heading = "GPU")]
    pub schedule: Option<Schedule>,
}

#[derive(Args)]
#[command(next_help_heading = "Search")]
pub struct Search {
    /// The part of a kernel that runs without interruption
    #[arg(long, value_name = "PART", default_value = "operation")]
    pub granularity: Granularity,
    /// Show device prints as stdout would receive them, or in the order they ran
    #[arg(long, value_name = "ORDER", default_value = "stdout")]
    pub print_order: PrintOrder,
    /// Count allocations, memsets and the like as ordering streams, as older CUDA guides do
    #[arg(long)]
    pub implicit_sync: bool,
    /// Also list the orders in which the operations can start
    #[arg(long)]
    pub orders: bool,
    /// Show the option that plays each output and order
    #[arg(long)]
    pub schedules: bool,
    /// Only say whether this output is possible, at warp granularity; white space does not count
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, conflicts_with_all = ["granularity", "orders"])]
    pub is_possible: Option<String>,
    /// Stop after this much real time, and list what has been found
    #[arg(long, value_name = "S", value_parser = seconds)]
    pub max_seconds: Option<Duration>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Granularity {
    Operation,
    Block,
    Warp,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum PrintOrder {
    Stdout,
    AsRun,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum DefaultStream {
    #[value(alias = "null")]
    Legacy,
    PerThread,
}

#[derive(Args)]
#[command(next_help_heading = "Effort")]
pub struct Limits {
    /// If the program is heavy, sample its work: the timeline holds, but its output does not
    #[arg(long)]
    pub estimate: bool,
    /// Stop after this much real time, and keep what there is
    #[arg(long, value_name = "S", value_parser = seconds)]
    pub max_seconds: Option<Duration>,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Timeline")]
pub struct Pictures {
    /// Draw the timeline as text, on standard error
    #[arg(long)]
    pub timeline: bool,
    /// Save the timeline as a picture
    #[arg(long, value_name = "FILE")]
    pub svg: Option<PathBuf>,
    /// Save the timeline as trace JSON, which Perfetto opens
    #[arg(long, value_name = "FILE.json")]
    pub trace: Option<PathBuf>,
    /// Give each stream a lane, instead of each engine
    #[arg(long)]
    pub by_stream: bool,
}

fn assignment(text: &str) -> Result<String, &'static str> {
    text.find('=').filter(|&at| at > 0).map(|_| text.into()).ok_or("expected NAME=VALUE")
}

fn schedule(text: &str) -> Result<Schedule, serde_json::Error> {
    serde_json::from_str(text)
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a number of seconds above 0")
}
