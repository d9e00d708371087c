//! The calibration program, put together from its parts.

use crate::printout::{END, HEADER, VERSION};

pub const FILE_NAME: &str = "calibrate.cu";
pub const COMMAND: &str = "nvcc -O2 -arch=native calibrate.cu -o calibrate && ./calibrate";

const COMMON: &str = include_str!("../program/common.cu");
/// Each is a namespace of that name. Its `measure()` prints `name value` for some fields of a profile, with dots
/// in the name of a field within another.
const PARTS: &[(&str, &str)] = &[
    ("device", include_str!("../program/device.cu")),
    ("copies", include_str!("../program/copies.cu")),
    ("calls", include_str!("../program/calls.cu")),
    ("kernels", include_str!("../program/kernels.cu")),
];

pub fn program() -> String {
    let parts: String = PARTS.iter().map(|(_, source)| format!("{source}\n")).collect();
    let calls: String = PARTS.iter().map(|(name, _)| format!("    {name}::measure();\n")).collect();
    format!(
        r#"{COMMON}
{parts}int main() {{
    printf("{HEADER} {VERSION}\n");
    keep_busy(200, 0);  // An idle GPU has slowed its clock.
{calls}    printf("{END}\n");
}}
"#
    )
}

/// For Colab or Jupyter: it saves, compiles and runs the program.
pub fn notebook_cell() -> String {
    format!("%%bash\ncat > {FILE_NAME} <<'END_OF_PROGRAM'\n{}END_OF_PROGRAM\n{COMMAND}\n", program())
}

pub(crate) fn is_source(text: &str) -> bool {
    text.contains(&format!("printf(\"{HEADER}"))
}
