//! Chunk groups as loops, and graph groups as stream capture.

use super::{Generator, writer::emit};
use crate::{Action, Chunks, Lane, Step, StepId, Stream, counted};
use std::collections::{BTreeSet, HashMap};
use streamlanes_preprocessor::outline;

/// C++ expressions for use in a chunk group's loops, whose counter is `i`.
pub(super) struct LoopNames {
    pub count: String,
    pub stream: String,
    pub gpu: String,
    /// For each total size that is cut: the distance between chunks, and the size of chunk `i`.
    cuts: HashMap<u64, (String, String)>,
}

/// Variables that name a value of chunk `i`. Each loop declares those that it uses.
#[derive(Default)]
pub(super) struct Locals {
    /// By value.
    names: HashMap<String, String>,
    /// By name, each with its place in the order of their making.
    declarations: HashMap<String, (usize, String)>,
}

impl<'a> Generator<'a> {
    pub(super) fn local(&mut self, type_name: &str, wanted: &str, value: String) -> String {
        if let Some(known) = self.locals.names.get(&value) {
            return known.clone();
        }
        let name = self.names.unique(wanted);
        let declaration = (self.locals.names.len(), format!("{type_name} {name} = {value};"));
        self.locals.declarations.insert(name.clone(), declaration);
        self.locals.names.insert(value, name.clone());
        name
    }

    pub(super) fn declare_loop(&mut self, group: &Step) {
        let runs =
            |step: &&Step| !self.problems.contains_key(&step.id) || matches!(step.action, Action::Record {});
        let Some(chunks) = group.chunks().filter(|chunks| !chunks.steps.is_empty()) else { return };
        let takes_turns = chunks.steps.iter().filter(runs).any(|step| step.lane == Lane::Chunk);
        let streams: Vec<&Stream> =
            chunks.streams.iter().filter_map(|id| self.scenario.stream(*id)).collect();
        let count = self.names.unique("chunks");
        emit!(self.setup, "const int {count} = {};", chunks.count);
        let index = if chunks.count as usize <= streams.len() {
            "i".into()
        } else {
            format!("i % {}", streams.len())
        };
        let mut in_turn = |type_name: &str, name: &str, items: Vec<String>| {
            if !takes_turns || items.iter().all(|item| *item == items[0]) {
                return items.into_iter().next().unwrap_or_default();
            }
            let name = self.names.unique(name);
            emit!(self.setup, "{type_name} {name}[] = {{{}}};", items.join(", "));
            format!("{name}[{index}]")
        };
        let names = streams.iter().map(|stream| self.streams[&stream.id].clone()).collect();
        let stream = in_turn("cudaStream_t", "streams", names);
        let gpu = in_turn("int", "gpus", streams.iter().map(|stream| stream.gpu.to_string()).collect());
        let stream =
            if stream.ends_with(']') { self.local("cudaStream_t", "stream", stream) } else { stream };
        self.loops.insert(group.id, LoopNames { count, stream, gpu, cuts: HashMap::new() });
    }

    pub(super) fn cut(&mut self, group: StepId, chunks: &Chunks, total: u64) -> (String, String) {
        if let Some(known) = self.loops[&group].cuts.get(&total) {
            return known.clone();
        }
        let count = self.loops[&group].count.clone();
        let whole = self.bytes(total);
        let stride = self.names.unique("chunkBytes");
        let size = if chunks.last_bytes(total) == chunks.chunk_bytes(total) {
            emit!(self.setup, "const size_t {stride} = {whole} / {count};");
            stride.clone()
        } else {
            let last = self.names.unique("lastBytes");
            emit!(self.setup, "const size_t {stride} = {};", self.bytes(chunks.chunk_bytes(total)));
            emit!(self.setup, "const size_t {last} = {whole} - ({count} - 1) * {stride};");
            self.local("size_t", "bytes", format!("i < {count} - 1 ? {stride} : {last}"))
        };
        let cut = (stride, size);
        self.loops.entry(group).and_modify(|names| drop(names.cuts.insert(total, cut.clone())));
        cut
    }

    pub(super) fn chunk_loops(&mut self, group: &'a Step, chunks: &'a Chunks) {
        let Some(count) = self.loops.get(&group.id).map(|names| names.count.clone()) else {
            return self.work.comment("An empty chunk group.");
        };
        self.work.comment(chunks.order.summary());
        let batch = chunks.batch();
        let mut head = format!("for (int i = 0; i < {count}; i++)");
        if batch < chunks.count {
            self.work.comment(&format!("Only {} can be on the device at a time.", counted(batch, "chunk")));
            self.work.open(&format!("for (int first = 0; first < {count}; first += {batch})"));
            head = format!("for (int i = first; i < first + {batch} && i < {count}; i++)");
        }
        for pass in chunks.passes() {
            self.work.open(&head);
            let top = self.work.mark();
            for step in pass {
                self.step(step, Some(group));
            }
            self.work.step = Some(group.id);
            let tokens = outline::tokens(&self.work.text_since(top));
            let used: BTreeSet<_> =
                tokens.iter().filter_map(|it| self.locals.declarations.get(&it.text)).collect();
            self.work.insert_at(top, used.into_iter().map(|(_, declaration)| declaration.as_str()));
            self.work.close();
        }
        if batch < chunks.count {
            self.work.close();
        }
    }

    pub(super) fn graph(&mut self, group: &'a Step, launches: u32, origin: &str) {
        let graph = self.names.unique("graph");
        let executable = self.names.unique("graphExec");
        let origin_gpu = self.gpu_of(group, None);
        // One step for each other stream in the graph. Each stream must branch off the origin and rejoin it.
        let mut branches: Vec<(&Step, String)> = Vec::new();
        for step in group.children().iter().filter(|step| !self.problems.contains_key(&step.id)) {
            let stream = self.stream_of(step, Some(group)).unwrap_or_default();
            if stream != origin && branches.iter().all(|(_, known)| *known != stream) {
                branches.push((step, stream));
            }
        }
        self.work.comment("Capture these steps as a graph; none of them runs yet.");
        emit!(self.work, "cudaStreamBeginCapture({origin}, cudaStreamCaptureModeGlobal);");
        if !branches.is_empty() {
            let fork = self.names.unique("forkEvent");
            self.create_event(&fork, group, None);
            emit!(self.work, "cudaEventRecord({fork}, {origin});");
            for (_, stream) in &branches {
                emit!(self.work, "cudaStreamWaitEvent({stream}, {fork}, 0);");
            }
        }
        for step in group.children() {
            self.step(step, Some(group));
        }
        self.work.step = Some(group.id);
        for (step, stream) in &branches {
            let join = self.names.unique("joinEvent");
            let gpu = self.gpu_of(step, None);
            self.create_event(&join, step, None);
            self.work.use_gpu(gpu);
            emit!(self.work, "cudaEventRecord({join}, {stream});\ncudaStreamWaitEvent({origin}, {join}, 0);");
        }
        self.work.use_gpu(origin_gpu);
        emit!(self.work, "cudaGraph_t {graph};\nCHECK(cudaStreamEndCapture({origin}, &{graph}));");
        emit!(
            self.work,
            "cudaGraphExec_t {executable};\nCHECK(cudaGraphInstantiate(&{executable}, {graph}, 0));"
        );
        let repeat =
            if launches > 1 { format!("for (int i = 0; i < {launches}; i++) ") } else { String::new() };
        emit!(self.work, "{repeat}cudaGraphLaunch({executable}, {origin});");
        emit!(self.cleanup, "cudaGraphExecDestroy({executable});\ncudaGraphDestroy({graph});");
    }
}
