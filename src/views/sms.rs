//! The SMs of each GPU, filled with blocks in the hues of their streams.

use super::Run;
use leptos::prelude::*;
use streamlanes_present::timeline::words;
use streamlanes_present::views::sms::{Resident, deal, residents};

pub fn sms(run: Run) -> AnyView {
    let count = run.state.job.read_untracked().settings.profile().map_or(1, |profile| profile.sms);
    view! {
        <div class="sms">
            {(0..run.trace().gpus).map(|device| gpu(run, device, count)).collect_view()}
            <p class="hint">"Each box is one SM, and each band in it one block. The numbers of blocks are simulated; which SM holds which is only illustrated."</p>
        </div>
    }
    .into_any()
}

fn gpu(run: Run, device: u32, count: u32) -> AnyView {
    let residents = Memo::new(move |_| residents(&run.trace(), device, run.now.get()));
    let name = if run.trace().gpus > 1 { format!("GPU {device}: ") } else { String::new() };
    let heading = move || {
        let full = residents
            .read()
            .iter()
            .map(|resident| f64::from(resident.share))
            .fold(0.0, |a, b| a + b)
            .min(1.0);
        format!("{name}{}, {} full", words::counted(count.into(), "SM"), words::percent(full))
    };
    let band = move |resident: &Resident| {
        let style = format!("height: {}%; --blocks: {}", resident.share * 100.0, resident.blocks);
        view! { <i class=run.hue_of(resident.kernel) prop:style=style /> }
    };
    let boxes = move || {
        let sm = |sm: &Vec<Resident>| view! { <div>{sm.iter().map(band).collect_view()}</div> };
        deal(&residents.read(), count).iter().map(sm).collect_view()
    };
    let line = move |resident: Resident| {
        let trace = run.trace();
        let stream = words::stream(&trace, trace.operations[resident.kernel as usize].stream);
        let blocks = words::counted(resident.blocks.into(), "block");
        let share = words::percent(resident.share.into());
        view! { <li>{run.chip(resident.kernel)}{format!("in {stream}: {blocks}, {share}")}</li> }
    };
    view! {
        <h3>{heading}</h3>
        <div class="boxes" class:few={count <= 32} aria-hidden="true">{boxes}</div>
        <ul>{move || residents.get().into_iter().map(line).collect_view()}</ul>
    }
    .into_any()
}
