//! The timeline as a picture for slides. It uses plain attributes, since slide programs ignore
//! style sheets.

use crate::drawing::Palette;
use crate::export::{Picture, View, caption, label, shortened};
use crate::timeline::{Bar, Clock, Item, Lane, LaneKind, Layout, Window, hues, words};
use streamlanes_model::{Time, Trace};

const WIDTH: f64 = 1200.0;
const MARGIN: f64 = 20.0;
const LEFT: f64 = 160.0;
const RIGHT: f64 = WIDTH - 2.0 * MARGIN;
const LANE_PADDING: f64 = 6.0;
const ROW_HEIGHT: f64 = 30.0;
/// The rows of a lane get thinner so that it stays this low.
const TALLEST_LANE: f64 = 480.0;
const FONT_SIZE: f64 = 13.0;
/// No font is embedded, so this is a generous guess.
const LETTER_WIDTH: f64 = 7.2;
const MOST_ARROWS: usize = 200;
const MOST_IN_KEY: usize = 32;

const INK: &str = Palette::LIGHT.ink;
const SOFT_INK: &str = Palette::LIGHT.soft_ink;
const LINE: &str = Palette::LIGHT.line;
const SUNKEN: &str = Palette::LIGHT.sunken;
const HOST: (&str, &str) = ("#8b96a8", "#e0e4ea");
const WAITING: (&str, &str) = ("#bdc5d0", "#ffffff");

pub fn svg(trace: &Trace, view: &View) -> String {
    timeline(trace, view).svg
}

pub fn timeline(trace: &Trace, view: &View) -> Picture {
    let layout = Layout::new(trace, view.grouping);
    let mut chart = Chart { trace, window: view.window(trace), hues: hues(trace), body: String::new() };
    let mut top = MARGIN;
    if !view.title.is_empty() {
        chart.text(
            (MARGIN, top + 8.0),
            &shortened(&view.title, 100),
            INK,
            r#"font-size="19" font-weight="600""#,
        );
        top += 28.0;
    }
    chart.text((MARGIN, top + 6.0), &shortened(&caption(trace), 170), SOFT_INK, "");
    let mut tops = vec![top + 48.0];
    for lane in &layout.lanes {
        tops.push(tops[tops.len() - 1] + row_height(lane) * lane.rows.len() as f64 + 2.0 * LANE_PADDING);
    }
    let bottom = tops[tops.len() - 1];
    chart.axis(tops[0], bottom);
    for (lane, &top) in layout.lanes.iter().zip(&tops) {
        chart.lane(lane, top);
    }
    chart.arrows(&layout, &tops);
    let bottom = chart.notes(&view.notes, bottom);
    let height = chart.key(bottom + 24.0) + MARGIN;
    let svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height:.0}" viewBox="0 0 {WIDTH} {height:.0}" role="img" font-family="Inter, Helvetica, Arial, sans-serif" font-size="{FONT_SIZE}">
<title>{}</title>
<rect width="{WIDTH}" height="{height:.0}" fill="#ffffff"/>
{}</svg>
"##,
        escaped(&format!("Timeline. {}", caption(trace))),
        chart.body
    );
    Picture { svg, size: (WIDTH, height.round()) }
}

fn row_height(lane: &Lane) -> f64 {
    ROW_HEIGHT.min(TALLEST_LANE / lane.rows.len() as f64)
}

fn escaped(text: &str) -> String {
    html_escape::encode_double_quoted_attribute(&shortened(text, 500)).into_owned()
}

struct Chart<'a> {
    trace: &'a Trace,
    window: Window,
    hues: Vec<usize>,
    body: String,
}

impl Chart<'_> {
    fn x(&self, time: f64) -> f64 {
        LEFT + ((time - self.window.from) / self.window.length()).clamp(0.0, 1.0) * (RIGHT - LEFT)
    }

    /// The edge and the fill of a stream's bars.
    fn colours(&self, stream: u32) -> (&'static str, &'static str) {
        let hue = Palette::LIGHT.hues[self.hues[stream as usize]];
        (hue.edge, hue.fill)
    }

    fn add(&mut self, element: &str) {
        self.body.push_str(element);
        self.body.push('\n');
    }

    /// `y` is the middle of the letters.
    fn text(&mut self, (x, y): (f64, f64), text: &str, colour: &str, attributes: &str) {
        let y = y + FONT_SIZE * 0.35;
        self.add(&format!(
            r#"<text x="{x:.1}" y="{y:.1}" fill="{colour}" {attributes}>{}</text>"#,
            escaped(text)
        ));
    }

    fn rectangle(&mut self, [x, y, width, height]: [f64; 4], (edge, fill): (&str, &str), tip: &str) {
        self.add(&format!(
            r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" rx="2" fill="{fill}" stroke="{edge}"><title>{}</title></rect>"#,
            escaped(tip)
        ));
    }

    fn axis(&mut self, top: f64, bottom: f64) {
        let width = RIGHT - LEFT;
        let height = bottom - top;
        self.add(&format!(
            r#"<rect x="{LEFT}" y="{top:.1}" width="{width}" height="{height:.1}" fill="{SUNKEN}"/>"#
        ));
        for (time, label) in Clock::new(self.trace).ticks(self.window, 12.0) {
            let x = self.x(time);
            self.add(&format!(r#"<path d="M{x:.1} {:.1}V{bottom:.1}" stroke="{LINE}"/>"#, top - 4.0));
            self.text((x, top - 14.0), &label, SOFT_INK, r#"text-anchor="middle""#);
        }
    }

    fn lane(&mut self, lane: &Lane, top: f64) {
        let letters = ((LEFT - MARGIN) / LETTER_WIDTH) as usize;
        self.add(&format!(r#"<path d="M{MARGIN} {top:.1}H{RIGHT}" stroke="{LINE}"/>"#));
        let title_y = top + if lane.detail.is_empty() { 21.0 } else { 14.0 };
        self.text((MARGIN, title_y), &shortened(&lane.title, letters), INK, r#"font-weight="600""#);
        if !lane.detail.is_empty() {
            self.text(
                (MARGIN, top + 29.0),
                &shortened(&lane.detail, letters + 4),
                SOFT_INK,
                r#"font-size="11""#,
            );
        }
        if let LaneKind::Memory(levels) = &lane.kind {
            return self.memory(levels, top + LANE_PADDING + ROW_HEIGHT);
        }
        let height = row_height(lane);
        for (index, row) in lane.rows.iter().enumerate() {
            for bar in row.visible(self.window, self.window.length() / (RIGHT - LEFT)) {
                self.bar(bar, top + LANE_PADDING + (index as f64 + 0.06) * height, height * 0.88);
            }
        }
    }

    fn bar(&mut self, bar: &Bar, y: f64, height: f64) {
        let trace = self.trace;
        let name = label(trace, bar.item);
        let length = Clock { origin: 0, ideal_units: trace.ideal_units }.length(bar.end - bar.start);
        let left = self.x(bar.start as f64);
        let right = self.x(bar.end as f64);
        let (colours, tip) = match bar.item {
            Item::Operation(id) => {
                let operation = &trace.operations[id as usize];
                let stream = words::stream(trace, operation.stream);
                let what = words::operation(operation);
                (self.colours(operation.stream), format!("{name} in {stream}, {length}. {what}."))
            }
            _ => (HOST, format!("{name}, {length}")),
        };
        self.rectangle([left, y, (right - left).max(1.0), height], colours, &tip);
        if let Item::HostSpan(id) = bar.item
            && let Some((from, to)) = trace.host[id as usize].blocked
        {
            let from = self.x(from as f64);
            let to = self.x(to as f64);
            if to - from >= 1.0 {
                self.rectangle([from, y, to - from, height], WAITING, &format!("Waiting in {tip}"));
            }
        }
        let letters = ((right - left - 6.0) / LETTER_WIDTH) as usize;
        if letters >= name.chars().count().min(4) && height >= FONT_SIZE {
            let middle = ((left + right) / 2.0, y + height / 2.0);
            self.text(middle, &shortened(name, letters), INK, r#"text-anchor="middle""#);
        }
    }

    fn memory(&mut self, levels: &[(Time, u64)], floor: f64) {
        let peak = levels.iter().map(|level| level.1).max().unwrap_or(0).max(1);
        let mut steps: Vec<(f64, f64)> = Vec::new();
        for &(time, bytes) in levels.iter().take_while(|level| (level.0 as f64) < self.window.to) {
            let x = self.x(time as f64).round();
            steps.pop_if(|last| last.0 == x);
            steps.push((x, floor - ROW_HEIGHT * bytes as f64 / peak as f64));
        }
        let outline: String = steps.iter().map(|(x, y)| format!("H{x}V{y:.1}")).collect();
        self.add(&format!(
            r#"<path d="M{LEFT} {floor:.1}{outline}H{RIGHT}V{floor:.1}Z" fill="{}"/>"#,
            HOST.1
        ));
    }

    fn arrows(&mut self, layout: &Layout, tops: &[f64]) {
        let end = |operation, time: fn(&Bar) -> Time| {
            let place = layout.place(Item::Operation(operation))?;
            let time = time(layout.bar(place)?) as f64;
            let lane = place.lane as usize;
            let y =
                tops[lane] + LANE_PADDING + (f64::from(place.row) + 0.5) * row_height(&layout.lanes[lane]);
            self.window.contains(time).then(|| (self.x(time), y))
        };
        let ends = layout
            .arrows
            .iter()
            .filter_map(|arrow| end(arrow.from, |bar| bar.end).zip(end(arrow.to, |bar| bar.start)));
        for ((x1, y1), (x2, y2)) in ends.take(MOST_ARROWS).collect::<Vec<_>>() {
            let out = x1 + 18.0;
            let back = x2 - 24.0;
            let tail = x2 - 5.0;
            let curve = format!("M{x1:.1} {y1:.1}C{out:.1} {y1:.1} {back:.1} {y2:.1} {tail:.1} {y2:.1}");
            self.add(&format!(r#"<path d="{curve}" fill="none" stroke="{INK}" stroke-width="1.2"/>"#));
            self.add(&format!(r#"<path d="M{x2:.1} {y2:.1}l-7 -3.5v7z" fill="{INK}"/>"#));
        }
    }

    /// Brackets with words under them. Gives where they end.
    fn notes(&mut self, notes: &[(Window, String)], top: f64) -> f64 {
        let colour = Palette::LIGHT.accent.edge;
        for (over, text) in notes {
            let left = self.x(over.from) + 2.0;
            let right = self.x(over.to) - 2.0;
            if left < right {
                let bracket = format!("M{left:.1} {:.1}v6H{right:.1}v-6", top + 4.0);
                self.add(&format!(r#"<path d="{bracket}" fill="none" stroke="{colour}" stroke-width="2"/>"#));
                self.text(
                    (left.midpoint(right), top + 22.0),
                    text,
                    colour,
                    r#"text-anchor="middle" font-weight="600""#,
                );
            }
        }
        if notes.is_empty() { top } else { top + 30.0 }
    }

    /// Names the colours, and gives the bottom of the picture.
    fn key(&mut self, mut y: f64) -> f64 {
        let trace = self.trace;
        let mut streams: Vec<u32> =
            trace.operations.iter().filter(|work| work.engine.is_some()).map(|work| work.stream).collect();
        streams.sort_unstable();
        streams.dedup();
        let entry = |&stream: &u32| (shortened(&words::stream(trace, stream), 30), self.colours(stream));
        let mut entries: Vec<_> = streams.iter().take(MOST_IN_KEY).map(entry).collect();
        entries.extend([("host busy".into(), HOST), ("host waiting".into(), WAITING)]);
        let mut x = LEFT;
        for (name, colours) in entries {
            let width = 40.0 + name.chars().count() as f64 * LETTER_WIDTH;
            if x + width > RIGHT {
                x = LEFT;
                y += 22.0;
            }
            self.rectangle([x, y - 6.0, 12.0, 12.0], colours, &name);
            self.text((x + 18.0, y), &name, SOFT_INK, "");
            x += width;
        }
        y
    }
}
