//! The Notation pane, which shows the scenario as text and follows that text as it is typed.

use super::Notation;
use leptos::prelude::*;
use streamlanes_scenario::notation;

const PLACEHOLDER: &str = "Stream1: HDa1, HDb1, K1, DH1\nStream2: DH2";
/// In Present, notation of at most this many lines stands above the timeline.
const SHORT_LINES: usize = 3;
/// So many steps are named in the caution, and the rest are counted.
const NAMED_STEPS: usize = 3;

const FORMS: [(&str, &str); 7] = [
    ("s1: H2D, K1, D2H", "A stream's work, in order"),
    ("opA(stream=s1)", "One operation. Stream 0 is the default stream"),
    ("for all i { H2D(i) K(i) }", "Four chunks, each in its own stream"),
    ("K1 (2 units, half)", "A length, and a share of the GPU"),
    ("record e, wait e", "An event"),
    ("sync s1, device sync", "The host waits"),
    ("s2 (priority -1, GPU 1):", "A stream's traits"),
];

impl Notation {
    pub fn pane(self) -> AnyView {
        let state = self.state;
        let writing = Memo::new(move |_| self.writing());
        let derived = Memo::new(move |_| state.document.read().scenario().map(notation::write));
        let text = Memo::new(move |_| match writing.get() {
            Some(writing) => writing.text,
            None => derived.get().map(|written| written.text).unwrap_or_default(),
        });
        let mistake = move || writing.get()?.mistake;
        let lines = move || text.read().split('\n').count();
        let numbers = move || {
            let faulty = mistake().map(|mistake| mistake.line);
            let number = |line| view! { <span class:faulty=faulty == Some(line)>{line}</span> };
            (1..=lines()).map(number).collect_view()
        };
        let caution = move || {
            let written = derived.get().filter(|_| writing.read().is_none())?;
            caution(&written.simplified, state.document.read().settings.ideal_units)
        };
        let forms = FORMS.map(|(form, meaning)| view! { <dt><code>{form}</code></dt><dd>{meaning}</dd> });
        let widest = move || text.read().lines().map(|line| line.chars().count()).max().unwrap_or(0);
        view! {
            <section class="pane notation" class:short=move || { text.read().lines().count() <= SHORT_LINES } aria-label="Notation">
                <header class="pane-header">
                    <h2>"Notation"</h2>
                    <span class="hint">"Type or paste it as a slide has it."</span>
                </header>
                <div class="notation-sheet" prop:style=move || format!("--widest: {}", widest())>
                    <div class="notation-numbers" aria-hidden="true">{numbers}</div>
                    <textarea
                        aria-label="Board notation"
                        aria-invalid=move || mistake().is_some().to_string()
                        wrap="off"
                        spellcheck="false"
                        autocapitalize="off"
                        placeholder=PLACEHOLDER
                        rows=lines
                        readonly=state.locked
                        node_ref=self.field
                        prop:value=text
                        on:input=move |event| self.edit(event_target_value(&event))
                    />
                </div>
                <div role="status">
                    {move || mistake().map(|mistake| view! { <p class="banner error">{mistake.to_string()}</p> })}
                </div>
                {move || caution().map(|text| view! { <p class="hint notation-caution">{text}</p> })}
                <details class="notation-forms"><summary>"How to write it"</summary><dl>{Vec::from(forms)}</dl></details>
            </section>
        }
        .into_any()
    }
}

/// What typing would lose.
fn caution(simplified: &[String], ideal_units: bool) -> Option<String> {
    let mut losses =
        Vec::from_iter((!ideal_units).then(|| "replaces sizes and times by ideal units".to_owned()));
    if !simplified.is_empty() {
        let more = if simplified.len() > NAMED_STEPS { " and more" } else { "" };
        losses.push(format!(
            "simplifies or drops {}{more}",
            simplified[..simplified.len().min(NAMED_STEPS)].join(", ")
        ));
    }
    (!losses.is_empty()).then(|| format!("Typing here {}. Undo goes back.", losses.join(", and ")))
}
