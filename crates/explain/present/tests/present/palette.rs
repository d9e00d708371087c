//! Exported pictures carry their own copy of the page's colours.

use streamlanes_present::drawing::Palette;

const TOKENS: &str = include_str!("../../../../../style/tokens.css");

#[test]
fn the_inks_lines_and_hues_are_those_of_the_style_sheet() {
    let [light, dark] = [Palette::LIGHT, Palette::DARK];
    let mut declarations = vec![
        format!("--ink: light-dark({}, {});", light.ink, dark.ink),
        format!("--ink-soft: light-dark({}, {});", light.soft_ink, dark.soft_ink),
        format!("--line: light-dark({}, {});", light.line, dark.line),
        format!("--line-strong: light-dark({}, {});", light.strong_line, dark.strong_line),
        format!("--accent: light-dark({}, {});", light.accent.edge, dark.accent.edge),
        format!("--warning: light-dark({}, {});", light.warning.edge, dark.warning.edge),
        format!("--danger: light-dark({}, {});", light.danger.edge, dark.danger.edge),
    ];
    declarations.extend(light.hues.iter().zip(dark.hues).enumerate().map(|(number, (light, dark))| {
        let edge = format!("--hue: light-dark({}, {});", light.edge, dark.edge);
        format!(".hue-{number} {{ {edge} --hue-fill: light-dark({}, {}); }}", light.fill, dark.fill)
    }));
    for declaration in declarations {
        assert!(TOKENS.contains(&declaration), "{declaration}");
    }
}
