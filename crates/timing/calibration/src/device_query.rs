//! What NVIDIA's `deviceQuery` sample prints, from CUDA 4 on. Only its first GPU is read.

use crate::report::{Figure, Report, capability};
use crate::{Error, lines};
use streamlanes_model::Evidence;

const CAPABILITY: &str = "cuda capability major/minor version number";

/// How a line starts, and the field that its last number gives. Toolkits differ in their words.
const PLAIN_LINES: [(&str, &str); 9] = [
    ("total amount of global memory", "memory_bytes"),
    ("memory bus width", "memory_bus_bits"),
    ("l2 cache size", "l2_bytes"),
    ("total amount of shared memory per block", "shared_per_block"),
    ("total shared memory per multiprocessor", "shared_per_sm"),
    ("maximum number of threads per multiprocessor", "threads_per_sm"),
    ("maximum number of threads per block", "threads_per_block"),
    ("concurrent copy and kernel execution", "copy_engines"),
    ("concurrent copy and execution", "copy_engines"),
];
const CLOCK_LINES: [(&str, &str); 3] =
    [("gpu max clock", "clock_khz"), ("gpu clock", "clock_khz"), ("memory clock", "memory_clock_khz")];

/// Without these, the profile would be another GPU's under this one's name.
const ESSENTIAL: [&str; 3] = ["sms", "clock_khz", "copy_engines"];

/// Each line's number, its label in lower case, and its value.
fn entries(text: &str) -> impl Iterator<Item = (usize, String, &str)> {
    lines(text).filter_map(|(number, line)| {
        let (label, value) = line.split_once(':')?;
        Some((number, label.to_lowercase(), value.trim()))
    })
}

/// A program may hold such a text in a comment.
pub fn is_one(text: &str) -> bool {
    !text.contains("#include") && entries(text).any(|(_, label, _)| label == CAPABILITY)
}

pub fn read(text: &str) -> Result<Report, Error> {
    let mut report = Report::new(Evidence::Assumed);
    for (line, label, value) in entries(text) {
        let names_device = label.strip_prefix("device ").is_some_and(|index| index.parse::<u32>().is_ok());
        if names_device && report.capability.is_some() {
            break;
        } else if names_device {
            report.name = Some(value.trim_matches(['"', '“', '”']).into());
        } else if label == CAPABILITY {
            report.capability = capability(value);
        } else if let Some((name, value)) = figure(&label, value) {
            report.figures.push(Figure { line, name: name.into(), value });
        }
    }
    let toolkit = lines(text).find_map(|(line, text)| Some((line, toolkit(text)?)));
    report.figures.extend(toolkit.map(|(line, value)| Figure { line, name: "toolkit".into(), value }));
    report.require(&ESSENTIAL).map(|()| report)
}

/// `None` also for a line without its number: on Windows, some toolkits print `zu bytes`.
fn figure(label: &str, value: &str) -> Option<(&'static str, f64)> {
    let field = |table: &[(&str, &'static str)]| {
        table.iter().find(|(start, _)| label.starts_with(start)).map(|(_, field)| *field)
    };
    if label.starts_with('(') && label.contains("multiprocessors") {
        // The count of cores beside it is a guess when the GPU is newer than the toolkit.
        return Some(("sms", numbers(label).next()?));
    }
    if let Some(field) = field(&CLOCK_LINES) {
        let khz = if value.to_lowercase().contains("mhz") { 1e3 } else { 1e6 };
        return Some((field, numbers(value).next()? * khz));
    }
    Some((field(&PLAIN_LINES)?, numbers(value).last()?))
}

/// From "CUDA Driver Version / Runtime Version  12.7 / 12.4", as `CUDART_VERSION` has it.
fn toolkit(line: &str) -> Option<f64> {
    let (_, runtime) = line.strip_prefix("CUDA Driver Version / Runtime Version")?.split_once('/')?;
    let (major, minor) = capability(runtime.trim())?;
    Some(f64::from(major) * 1000.0 + f64::from(minor) * 10.0)
}

fn numbers(text: &str) -> impl Iterator<Item = f64> {
    text.split(|it: char| !it.is_ascii_digit() && it != '.').filter_map(|word| word.parse().ok())
}
