//! Has the driver do at the start what would otherwise come between the streams' work.

use super::Proposals;
use crate::api;
use crate::{Proposal, Subject, style};
use streamlanes_analysis::Advice;
use streamlanes_syntax::{Form, Node};

/// More kernels than this are loaded by a setting, and not one by one.
const MOST_NAMED: usize = 6;

pub fn proposals(subject: &Subject, advice: &Advice) -> Proposals {
    let setting = set_variable(subject, "CUDA_MODULE_LOADING", "EAGER", "Load all kernels at the start");
    // `setenv` is POSIX's, while asking about a kernel works everywhere.
    if setter_of(subject, "CUDA_MODULE_LOADING").is_some() {
        vec![setting]
    } else {
        vec![ask_for_attributes(subject, advice), setting]
    }
}

pub fn more_queues(subject: &Subject) -> Option<Proposal> {
    set_variable(subject, "CUDA_DEVICE_MAX_CONNECTIONS", "32", "Use 32 hardware queues")
}

fn ask_for_attributes(subject: &Subject, advice: &Advice) -> Option<Proposal> {
    let blamed = subject.sites_of(&advice.culprits);
    let block = blamed.first()?.outermost().statements().last()?;
    let first_work = block.children().find(|&statement| subject.issues_work(statement))?;
    // Any kernel that is still loaded late would hold the streams up in the same way.
    let mut kernels: Vec<String> = Vec::new();
    for span in subject.trace.host.iter().filter(|span| span.loads_kernel) {
        let launch = subject.site_at(span.stack)?.call();
        let kernel =
            launch.child(0).filter(|_| matches!(launch.form(), Form::Launch { .. }))?.text().to_owned();
        kernels.extend((!kernels.contains(&kernel)).then_some(kernel));
    }
    let mut patch = subject.patch();
    let attributes = patch.fresh_name("attributes");
    let mut code = format!("cudaFuncAttributes {attributes};  // Asking about a kernel loads it.");
    for kernel in kernels.iter().filter(|_| kernels.len() <= MOST_NAMED) {
        code += &format!(
            "\n{}",
            patch.call(first_work, &format!("cudaFuncGetAttributes(&{attributes}, {kernel})"))
        );
    }
    // Ahead of any timer, and after the choice of a device.
    let calls_cuda = |it: &Node| {
        it.precedes(first_work)
            && it.descendants().any(|call| api::Verb::of(call) == Some(api::Verb::CreateStream))
    };
    match block.children().filter(calls_cuda).last() {
        Some(statement) => patch.after(statement, &code),
        None => patch.before(first_work, &code),
    }
    patch
        .propose(format!("Load {} at the start", style::listed(&kernels, "kernels")))
        .filter(|_| kernels.len() <= MOST_NAMED)
}

fn setter_of<'a>(subject: &Subject<'a>, name: &str) -> Option<Node<'a>> {
    let sets_it = |call: &Node| {
        api::built_in(*call) == Some("setenv")
            && call.argument(0).is_some_and(|it| it.text().trim_matches('"') == name)
    };
    subject.syntax.nodes().find(sets_it)
}

fn set_variable(subject: &Subject, name: &str, value: &str, label: &str) -> Option<Proposal> {
    let syntax = subject.syntax;
    let mut patch = subject.patch();
    if let Some(call) = setter_of(subject, name) {
        patch.replace(call.argument(1)?, format!("\"{value}\""))?;
    } else {
        let main = syntax
            .nodes()
            .find(|it| matches!(it.form(), Form::Body(id) if syntax.function(id).name == "main"))?;
        patch.include(main.file(), &["stdlib.h", "cstdlib"]);
        patch.before(main.child(0)?.child(0)?, &format!("setenv(\"{name}\", \"{value}\", 1);"));
    }
    patch.propose(label)
}
