//! The page's colours (style/tokens.css), for pictures that must stand without its style sheets.

use super::Colour;

#[derive(Clone, Copy)]
pub struct Hue {
    pub edge: Colour,
    /// For a body under ink.
    pub fill: Colour,
}

pub struct Palette {
    pub paper: Colour,
    pub sunken: Colour,
    pub line: Colour,
    pub strong_line: Colour,
    pub ink: Colour,
    pub soft_ink: Colour,
    pub accent: Hue,
    pub warning: Hue,
    /// Its fill takes white text.
    pub danger: Hue,
    /// The GPU's board.
    pub board: Hue,
    /// Indexed by [`hues`](crate::timeline::hues).
    pub hues: [Hue; 9],
}

const fn hue(edge: Colour, fill: Colour) -> Hue {
    Hue { edge, fill }
}

impl Palette {
    pub const LIGHT: Self = Self {
        paper: "#ffffff",
        sunken: "#f3f5f9",
        line: "#e0e4ea",
        strong_line: "#bdc5d0",
        ink: "#1a2230",
        soft_ink: "#566174",
        accent: hue("#2160c4", "#dce8fc"),
        warning: hue("#835400", "#ffedbf"),
        danger: hue("#b8281f", "#d92d20"),
        board: hue("#0f1724", "#1d2939"),
        hues: [
            hue("#66748c", "#ccd4e1"),
            hue("#2b74cc", "#b3d3f8"),
            hue("#c9730c", "#fbd49f"),
            hue("#148a6b", "#a5e3cd"),
            hue("#bb4c8f", "#f5c1df"),
            hue("#8f8207", "#eee597"),
            hue("#7659d1", "#d3c8f8"),
            hue("#0f8aa3", "#aee4ef"),
            hue("#c94f38", "#f9c2b6"),
        ],
    };

    pub const DARK: Self = Self {
        paper: "#171b22",
        sunken: "#20252e",
        line: "#2a303b",
        strong_line: "#475060",
        ink: "#e7ebf1",
        soft_ink: "#a0aab9",
        accent: hue("#7fb0ff", "#1d3155"),
        warning: hue("#f0c060", "#453716"),
        danger: hue("#ff938a", "#d92d20"),
        board: hue("#475060", "#0d1015"),
        hues: [
            hue("#93a1b8", "#414c5f"),
            hue("#68a8f5", "#25508a"),
            hue("#f2a950", "#7d4d12"),
            hue("#4fcca6", "#17604b"),
            hue("#ec8fc5", "#7a335d"),
            hue("#d6c84a", "#5f5814"),
            hue("#ad98f7", "#4f3e94"),
            hue("#55c6de", "#175c6b"),
            hue("#f5917d", "#83372a"),
        ],
    };
}
