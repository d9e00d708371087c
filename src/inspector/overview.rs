//! With nothing selected: what set the total time, and how short it could be.

use super::{Insight, links, placeholder};
use leptos::prelude::*;
use streamlanes_analysis::{Account, Bottleneck, Item};
use streamlanes_model::{Time, Trace};
use streamlanes_present::timeline::{Clock, words};

const HINT: &str = "Select an operation, or a gap between two, to see what it waited for.";

pub fn overview(insight: Insight, trace: &Trace) -> AnyView {
    let assessment = insight.state.assessment.get();
    let clock = Clock::new(trace);
    let Some(path) = &assessment.limit else {
        return placeholder(match trace.busy_span() {
            None if trace.is_whole() => "This run gave the GPU nothing to do.",
            None => "The GPU had done no work by the end of this run.",
            Some(_) => HINT,
        });
    };
    let total = path.total();
    let engines = path.engines.iter().map(|&(engine, time)| (words::engine(trace, engine), time));
    let parts =
        engines.chain([("Host and delays".to_owned(), path.between)]).filter(|(_, time)| time * 200 >= total);
    let row = |(name, time): (String, Time)| {
        let width = format!("{}%", 100.0 * time as f64 / total.max(1) as f64);
        view! { <li><span>{name}</span><span class="meter"><span style:width=width /></span><span>{clock.length(time)}</span></li> }
    };
    let account = assessment.account.as_ref().map(|account| {
        let sentences = account.sentences(trace).into_iter().map(|text| view! { <p>{text}</p> });
        view! { <section aria-label="What limits it">{sentences.collect_view()}</section> }
    });
    let bound = assessment.account.as_ref().map(|account| {
        view! {
            <section aria-label="Lower bound">
                <header><h4>"Lower bound"</h4><b>{clock.length(account.bound.time())}</b></header>
                <p>{explain(trace, account)}</p>
            </section>
        }
    });
    view! {
        <div class="why">
            <p class="hint">{HINT}</p>
            {account}
            <section aria-label="Critical path">
                <header>
                    <h4>"Critical path"</h4>
                    <label class="check hint"><input type="checkbox" bind:checked=insight.shows_path />"Show (C)"</label>
                </header>
                <p>
                    {format!("The total of {} is set by the chain that ends in ", clock.length(total))}
                    {links::item(insight.state, trace, Item::Operation(path.last))}"."
                </p>
                <ul class="parts">{parts.map(row).collect_view()}</ul>
            </section>
            {bound}
        </div>
    }
    .into_any()
}

fn explain(trace: &Trace, &Account { total, bound, .. }: &Account) -> String {
    let clock = Clock::new(trace);
    let (engine, busy) = bound.busiest;
    let engine =
        format!("{}, the busiest engine, has {} of work", words::engine(trace, engine), clock.length(busy));
    let [chain, rest] = [bound.chain.length, bound.time() - busy].map(|time| clock.length(time));
    let reason = match bound.bottleneck() {
        Bottleneck::Engine(_) if (bound.time() - busy) * 50 <= total => {
            format!("{engine}, which no order can shorten.")
        }
        Bottleneck::Engine(_) => format!("{engine}, and {rest} of other work cannot run beside that."),
        Bottleneck::Host => {
            format!("The host's own time, with the work that waits for it, comes to {chain}. {engine}.")
        }
        Bottleneck::Order => format!("The program's own order puts {chain} of work in a row. {engine}."),
    };
    match total - bound.time() {
        above if above * 50 <= total => format!("{reason} This run reaches the bound."),
        above => format!("{reason} This run takes {} longer.", clock.length(above)),
    }
}
