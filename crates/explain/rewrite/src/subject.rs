//! A run, with the syntax of the code that made it.

use crate::api::Verb;
use crate::patch::Patch;
use crate::site::{Site, calls_on};
use streamlanes_analysis::Item;
use streamlanes_model::{Operation, OperationId, StackId, StreamKind, Trace};
use streamlanes_syntax::{Node, Syntax};

/// Of the places that call CUDA, those after so many are not looked at.
const MOST_SITES: usize = 2000;

pub struct Subject<'a> {
    pub(crate) syntax: &'a Syntax,
    pub(crate) trace: &'a Trace,
    /// By stack.
    sites: Vec<Option<Site<'a>>>,
    /// Every call that led to a kernel, a copy or a memset.
    working_calls: Vec<Node<'a>>,
}

impl<'a> Subject<'a> {
    pub fn new(syntax: &'a Syntax, trace: &'a Trace) -> Self {
        let mut verbs = vec![None; trace.stacks.len()];
        for operation in &trace.operations {
            verbs[operation.stack as usize] = Verb::of_operation(&operation.kind);
        }
        for span in &trace.host {
            verbs[span.stack as usize] = Verb::of_call(span.call).or(verbs[span.stack as usize]);
        }
        for &(stack, library) in &trace.library_calls {
            verbs[stack as usize] = Some(Verb::Library(library));
        }
        let site = |(stack, lines): (usize, &Vec<_>)| {
            let (line, callers) = lines.split_first().filter(|_| stack < MOST_SITES)?;
            let verb = verbs[stack]?;
            let mut calls = calls_on(syntax, line);
            calls.retain(|&call| Verb::of(call) == Some(verb));
            let readings = Site::readings(syntax, &calls, callers);
            // A trace has no columns, but like calls on one line have stacks of their own, in the order of the text.
            let is_alike = |&other: &usize| verbs[other] == Some(verb) && trace.stacks[other] == *lines;
            readings.get((0..stack).filter(is_alike).count()).or(readings.last()).cloned()
        };
        let sites: Vec<_> = trace.stacks.iter().enumerate().map(site).collect();
        let mut works = vec![false; sites.len()];
        trace.operations.iter().filter(|it| it.kind.is_work()).for_each(|it| works[it.stack as usize] = true);
        let working = sites.iter().zip(works).filter_map(|(site, works)| site.as_ref().filter(|_| works));
        Self { syntax, trace, working_calls: working.flat_map(|site| site.0.clone()).collect(), sites }
    }

    pub(crate) fn patch(&self) -> Patch<'a> {
        Patch::new(self.syntax)
    }

    pub(crate) fn operation(&self, id: OperationId) -> &'a Operation {
        &self.trace.operations[id as usize]
    }

    pub(crate) fn stream_kind(&self, id: OperationId) -> StreamKind {
        self.trace.streams[self.operation(id).stream as usize].kind
    }

    pub(crate) fn work(&self) -> impl DoubleEndedIterator<Item = OperationId> {
        (0..self.trace.operations.len() as u32).filter(|&id| self.operation(id).kind.is_work())
    }

    pub(crate) fn all_sites(&self) -> impl Iterator<Item = &Site<'a>> {
        self.sites.iter().flatten()
    }

    pub(crate) fn site_at(&self, stack: StackId) -> Option<&Site<'a>> {
        self.sites[stack as usize].as_ref()
    }

    pub(crate) fn site(&self, id: OperationId) -> Option<&Site<'a>> {
        self.site_at(self.operation(id).stack)
    }

    pub(crate) fn site_of(&self, item: Item) -> Option<&Site<'a>> {
        match item {
            Item::Operation(id) => self.site(id),
            Item::HostSpan(index) => self.site_at(self.trace.host[index as usize].stack),
            Item::Range(_) => None,
        }
    }

    /// Each once.
    pub(crate) fn sites_of(&self, items: &[Item]) -> Vec<&Site<'a>> {
        let mut sites = Vec::new();
        for site in items.iter().filter_map(|&item| self.site_of(item)) {
            sites.extend((!sites.contains(&site)).then_some(site));
        }
        sites
    }

    /// The first operation from each place, among these.
    pub(crate) fn one_for_each_site(
        &self,
        operations: impl Iterator<Item = OperationId>,
    ) -> Vec<OperationId> {
        let mut seen = std::collections::HashSet::new();
        operations.filter(|&id| seen.insert(self.operation(id).stack)).collect()
    }

    /// Whether running it has given the GPU work.
    pub(crate) fn issues_work(&self, node: Node) -> bool {
        self.working_calls.iter().any(|&call| node.contains(call))
    }

    /// How code in the place of `place` would name an operation's stream.
    pub(crate) fn stream_at(&self, id: OperationId, place: Node) -> Option<String> {
        match self.stream_kind(id) {
            StreamKind::Legacy => Some("0".into()),
            StreamKind::PerThread => Some("cudaStreamPerThread".into()),
            _ => self.site(id)?.stream_at(place),
        }
    }
}

pub(crate) fn operations(items: &[Item]) -> impl Iterator<Item = OperationId> {
    items.iter().filter_map(|item| if let Item::Operation(id) = *item { Some(id) } else { None })
}
