//! Where everything lies on the board, as plain data. Places are in rows and columns, counted from
//! the top left of the sheet; column 0 is the host's.

use std::{collections::BTreeMap, sync::Arc};
use streamlanes_scenario::{
    Action, Chunks, Lane, Order, Scenario, Step, StepId, Stream, StreamKind, Template, counted,
};

/// Records and waits are narrower than their column by this much on each side, to leave room for arrows.
pub const PILL_INSET: f64 = 0.1;
const HUES: usize = 8;

#[derive(Clone, Default, PartialEq)]
pub struct Layout {
    pub columns: Vec<Column>,
    pub cards: BTreeMap<StepId, Arc<Card>>,
    pub groups: BTreeMap<StepId, Group>,
    pub arrows: Vec<Arrow>,
    /// The step in each row; `None` for a group's closing row.
    pub rows: Vec<Option<StepId>>,
}

#[derive(Clone, Default, PartialEq)]
pub struct Column {
    pub lane: Lane,
    pub name: String,
    pub detail: String,
    /// A class from the design tokens.
    pub hue: String,
}

#[derive(Clone, PartialEq)]
pub struct Card {
    pub row: usize,
    pub column: usize,
    /// One for each column that it covers, and `None` where it does not go into that stream.
    pub faces: Vec<Option<Face>>,
    pub template: Template,
    pub label: String,
    pub problem: Option<String>,
    /// Its label and place, for a screen reader.
    pub description: String,
    pub is_in_stream: bool,
}

#[derive(Clone, Default, PartialEq)]
pub struct Face {
    pub hue: String,
    pub detail: String,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Group {
    pub first_row: usize,
    pub closing_row: usize,
    /// Chunks, or launches of a graph.
    pub count: u32,
    /// `None` for a graph.
    pub order: Option<Order>,
}

#[derive(Clone, PartialEq)]
pub struct Arrow {
    /// SVG path data.
    pub path: String,
    /// Those of its two ends.
    pub rows: (usize, usize),
    pub tip: (f64, f64),
    pub points_right: bool,
    pub hue: String,
    /// The host is what waits.
    pub blocks_host: bool,
}

impl Layout {
    pub fn new(scenario: &Scenario, ideal_units: bool) -> Self {
        let mut layout = Self { columns: columns(scenario), ..Self::default() };
        let index = scenario.index();
        for step in &scenario.steps {
            let first_row = layout.rows.len();
            layout.add_card(scenario, step, index.label(step), None, ideal_units);
            for child in step.children() {
                layout.add_card(scenario, child, index.label(child), Some(step), ideal_units);
            }
            let (count, order) = match &step.action {
                Action::Chunks(chunks) => (chunks.count, Some(chunks.order)),
                Action::Graph { launches, .. } => (*launches, None),
                _ => continue,
            };
            layout.groups.insert(step.id, Group { first_row, closing_row: layout.rows.len(), count, order });
            layout.rows.push(None);
        }
        for problem in scenario.problems() {
            if let Some(card) = layout.cards.get_mut(&problem.step).map(Arc::make_mut) {
                card.description += &format!(". Left out: {}", problem.message);
                card.problem = Some(problem.message);
            }
        }
        layout.arrows = scenario.all_steps().filter_map(|step| layout.arrow_of(step)).collect();
        layout
    }

    fn add_card(
        &mut self,
        scenario: &Scenario,
        step: &Step,
        label: String,
        group: Option<&Step>,
        ideal_units: bool,
    ) {
        let streams = scenario.streams_of(step, group);
        let goes_into = |column: &Column| match column.lane {
            Lane::Stream(id) => streams.iter().any(|stream| stream.id == id),
            _ => streams.is_empty(),
        };
        let column = self.columns.iter().position(goes_into).unwrap_or(0);
        let covered = &self.columns[column..=self.columns.iter().rposition(goes_into).unwrap_or(0)];
        let place = if step.lane == Lane::Chunk { "each chunk's stream" } else { &self.columns[column].name };
        let row = self.rows.len();
        let detail = match step.chunks() {
            Some(chunks) => {
                let reuse =
                    chunks.reused_buffers().map(|count| format!(" · {}", counted(count, "device buffer")));
                counted(chunks.streams.len() as u32, "stream") + &reuse.unwrap_or_default()
            }
            None => scenario.detail(step, group, ideal_units),
        };
        let data = match scenario.data_of(step) {
            data if data.is_empty() && step.kernel().is_some() && !scenario.buffers.is_empty() => {
                "no data".into()
            }
            data => data,
        };
        let face = |column: &Column| {
            let turn = streams.iter().position(|stream| Lane::Stream(stream.id) == column.lane);
            let chunks = group.and_then(Step::chunks).filter(|_| step.lane == Lane::Chunk);
            let turns = chunks.zip(turn).map(|(chunks, turn)| chunks_in_turn(chunks, turn));
            let parts: Vec<String> = [data.clone(), detail.clone()]
                .into_iter()
                .chain(turns)
                .filter(|part| !part.is_empty())
                .collect();
            goes_into(column).then(|| Face { hue: column.hue.clone(), detail: parts.join(" · ") })
        };
        let card = Card {
            row,
            column,
            faces: covered.iter().map(face).collect(),
            template: scenario.template_of(step),
            description: format!("{label}, {place}, row {}", row + 1),
            label,
            problem: None,
            is_in_stream: step.lane != Lane::Host,
        };
        self.cards.insert(step.id, Arc::new(card));
        self.rows.push(Some(step.id));
    }

    /// From a record to its wait, or from a stream's synchronization to the host that it holds up.
    fn arrow_of(&self, step: &Step) -> Option<Arrow> {
        let card = self.cards.get(&step.id)?;
        let middle = |card: &Card| card.row as f64 + 0.5;
        if card.template == Template::StreamSync {
            let path = format!("M{} {}H0.53", card.column as f64 + 0.5, middle(card));
            let tip = (0.53, middle(card));
            let hue = self.columns[card.column].hue.clone();
            return Some(Arrow {
                path,
                rows: (card.row, card.row),
                tip,
                points_right: false,
                hue,
                blocks_host: true,
            });
        }
        let record = self.cards.get(&step.awaited()?)?;
        // The arrow runs down the edge of the wait's column, where no card lies.
        let points_right = record.column <= card.column;
        let edge = (card.column + if points_right { 0 } else { card.faces.len() }) as f64;
        let tip = (edge + if points_right { PILL_INSET } else { -PILL_INSET }, middle(card));
        let start = record.column as f64 + 0.5;
        let top = middle(record);
        let bottom = middle(card);
        let bend_x = 0.05_f64;
        let bend_y = 0.25_f64.copysign(bottom - top);
        let path = format!(
            "M{start} {top}H{}Q{edge} {top} {edge} {}V{}Q{edge} {bottom} {} {bottom}H{}",
            edge + bend_x.copysign(start - edge),
            top + bend_y,
            bottom - bend_y,
            edge + bend_x.copysign(tip.0 - edge),
            tip.0,
        );
        let hue = self.columns[record.column].hue.clone();
        Some(Arrow {
            path,
            rows: (record.row, card.row),
            tip,
            points_right,
            hue,
            blocks_host: !card.is_in_stream,
        })
    }

    /// From top to bottom.
    pub fn steps(&self) -> Vec<StepId> {
        self.rows.iter().flatten().copied().collect()
    }
}

/// The chunks that the stream at place `turn` gets: "chunks 2, 5".
fn chunks_in_turn(chunks: &Chunks, turn: usize) -> String {
    let numbers: Vec<usize> =
        (turn + 1..=chunks.count as usize).step_by(chunks.streams.len()).take(3).collect();
    match numbers[..] {
        [] => "no chunk".into(),
        [only] => format!("chunk {only}"),
        [first, second] => format!("chunks {first}, {second}"),
        [first, second, ..] => format!("chunks {first}, {second}, …"),
    }
}

fn columns(scenario: &Scenario) -> Vec<Column> {
    let mut columns = vec![Column { name: "Host".into(), hue: "hue-0".into(), ..Column::default() }];
    let several_gpus = scenario.gpus() > 1;
    let mut created = 0;
    for stream in &scenario.streams {
        let hue = if stream.kind.is_created() { created % HUES + 1 } else { 0 };
        created += usize::from(stream.kind.is_created());
        columns.push(Column {
            lane: Lane::Stream(stream.id),
            name: stream.name.clone(),
            detail: stream_detail(stream, several_gpus),
            hue: format!("hue-{hue}"),
        });
    }
    columns
}

fn stream_detail(stream: &Stream, several_gpus: bool) -> String {
    let parts = [
        several_gpus.then(|| format!("GPU {}", stream.gpu)),
        (stream.kind == StreamKind::NonBlocking).then(|| "non-blocking".into()),
        (stream.priority != 0).then(|| format!("priority {}", stream.priority)),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}
