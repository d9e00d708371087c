//! Who wrote an element. Each link of the chain takes a run that watches its few bytes.

use super::catalogue::Entry;
use super::playback::{Kind, Playback};
use super::{Debugger, Outcome};
use std::ops::Range;
use streamlanes_debugging::{GpuThread, Moment, Origin, Write, WriteKind, Writers};
use streamlanes_model::{Agent, BufferRange, OperationId, OperationKind, Time};
use streamlanes_vm::{Copied, WriteRecord, WriteWatch};

const MOST_WRITES: usize = 8;
const MOST_LAUNCHES_NAMED: usize = 64;
/// By how much more kernels are watched, when those watched so far have not written.
const WIDENING: usize = 8;

/// A kernel that had started by the moment asked about.
struct Launch {
    id: OperationId,
    started: Time,
    /// With the ranges that hold all that it wrote.
    ended: Option<(Time, Vec<BufferRange>)>,
}

/// The bytes whose last writer is sought.
struct Sought {
    addresses: Range<u64>,
    range: Option<BufferRange>,
    /// Set for the source of this copy, which was made at that time.
    before: Option<(Copied, Time)>,
}

/// What a watching run has seen.
struct Sighting {
    write: Option<(Write, Option<Copied>)>,
    is_unknown: bool,
}

impl Debugger {
    pub(super) async fn writers(&mut self, range: BufferRange, moment: Moment) -> Outcome<Writers> {
        let kind = Kind::of(moment);
        let Some((id, buffer)) = self.locate(range.buffer, kind).await? else {
            return Ok(Writers {
                writes: Vec::new(),
                origin: Origin::Unwritten { target: Some(range), launches: Vec::new() },
            });
        };
        let launches = launches(self.playback_at(moment, &buffer).await?, moment);
        let start = buffer.address + range.offset;
        let range = Some(BufferRange { buffer: id, ..range });
        let mut sought =
            Sought { addresses: start..start + range.map_or(0, |it| it.bytes), range, before: None };
        let mut writes = Vec::<Write>::new();
        let origin = loop {
            let target = sought.range.and_then(|range| self.playbacks.in_trace(kind, range));
            if writes.len() == MOST_WRITES {
                break Origin::FurtherCopies;
            }
            let sighting = self.last_write(&sought, &buffer, &launches, moment).await?;
            let Some((write, copied)) = sighting.write.filter(|_| !sighting.is_unknown) else {
                let launches = self.launches_given(&sought, &launches, kind);
                break if sighting.is_unknown {
                    Origin::Unknown
                } else {
                    Origin::Unwritten { target, launches }
                };
            };
            let time = write.time;
            let source = if let WriteKind::Copied(source) = write.manner { source } else { None };
            let manner = match write.manner {
                WriteKind::Copied(_) => {
                    WriteKind::Copied(source.and_then(|it| self.playbacks.in_trace(kind, it)))
                }
                manner => manner,
            };
            // The driver's staging of an upload from pageable memory is a part of that upload.
            match writes.last_mut().filter(|last| sought.range.is_none() && last.lines.is_empty()) {
                Some(upload) => upload.manner = manner,
                None => writes.push(Write { target, manner, ..write }),
            }
            let Some(copied) = copied else { break Origin::Computed };
            sought = Sought { addresses: copied.source.clone(), range: source, before: Some((copied, time)) };
        };
        Ok(Writers { writes, origin })
    }

    /// Watched kernels run slowly. So only the last that may have written is watched, and then more if need be.
    async fn last_write(
        &mut self,
        sought: &Sought,
        buffer: &Entry,
        launches: &[Launch],
        moment: Moment,
    ) -> Outcome<Sighting> {
        let mut suspects: Vec<_> = launches.iter().filter(|launch| launch.may_write(sought)).collect();
        suspects.sort_by_key(|launch| std::cmp::Reverse((launch.end(), launch.id)));
        let mut watched = 1;
        loop {
            let (chosen, others) = suspects.split_at(watched.min(suspects.len()));
            let chosen: Vec<_> = chosen.iter().map(|launch| launch.id).collect();
            let sighting = self.watch(sought, buffer, &chosen, moment).await?;
            let is_last =
                |other: &&Launch| sighting.write.as_ref().is_some_and(|(write, _)| other.end() <= write.time);
            if sighting.is_unknown || others.first().is_none_or(is_last) {
                return Ok(sighting);
            }
            watched *= WIDENING;
        }
    }

    async fn watch(
        &mut self,
        sought: &Sought,
        buffer: &Entry,
        kernels: &[OperationId],
        moment: Moment,
    ) -> Outcome<Sighting> {
        let mut playback = self.playbacks.start(Kind::of(moment))?;
        let until = sought.before.as_ref().map(|(copied, _)| copied.clone());
        playback.inspection().writes =
            Some(WriteWatch { addresses: sought.addresses.clone(), until, ..WriteWatch::default() });
        playback.keep(buffer);
        playback.aim_at(moment);
        let is_over =
            |playback: &mut Playback| playback.attend_to_watch(kernels) || playback.has_reached(moment);
        self.allowance.play(&mut playback, is_over).await;

        let address = sought.addresses.start;
        let bytes = sought.addresses.end - sought.addresses.start;
        let live = playback.machine.memory.write_watch().and_then(|watch| watch.last.clone());
        let (record, is_unknown) = match &sought.before {
            Some(_) => (live, playback.machine.memory.has_unknown(address, bytes)),
            None => {
                let record = playback.remains(buffer).map_or(live, |remains| remains.last_write.clone());
                let exists = playback.is_live(buffer) || playback.remains(buffer).is_some();
                (record, exists && playback.known_bytes(buffer, address - buffer.address, bytes).is_none())
            }
        };
        Ok(Sighting { write: record.and_then(|record| playback.describe_write(record)), is_unknown })
    }

    fn launches_given(&self, sought: &Sought, launches: &[Launch], kind: Kind) -> Vec<OperationId> {
        let catalogue = self.playbacks.catalogue(kind).borrow();
        let given = sought.range.map_or(&[][..], |range| &catalogue.buffers[range.buffer as usize].launches);
        let earlier =
            launches.iter().filter(|it| it.is_in_time(sought) && given.binary_search(&it.id).is_ok());
        let earlier: Vec<_> = earlier.map(|launch| launch.id).collect();
        earlier[earlier.len().saturating_sub(MOST_LAUNCHES_NAMED)..].to_vec()
    }
}

fn launches(playback: &Playback, moment: Moment) -> Vec<Launch> {
    let machine = &playback.machine;
    let launch = |id| {
        let operation = machine.driver.operation(id);
        let started = operation.started.filter(|&started| started <= playback.time_of(moment))?;
        let ended = operation.ended.filter(|_| !machine.gpu.issued.contains_key(&id));
        let ended = ended.map(|time| (time, operation.writes.clone()));
        matches!(operation.kind, OperationKind::Kernel { .. }).then_some(Launch { id, started, ended })
    };
    (0..machine.driver.operation_count() as OperationId).filter_map(launch).collect()
}

impl Launch {
    fn end(&self) -> Time {
        self.ended.as_ref().map_or(Time::MAX, |(time, _)| *time)
    }

    fn is_in_time(&self, sought: &Sought) -> bool {
        sought.before.as_ref().is_none_or(|&(_, time)| self.started < time)
    }

    fn may_write(&self, sought: &Sought) -> bool {
        let Some(range) = sought.range.filter(|_| self.is_in_time(sought)) else { return false };
        let meets = |it: &BufferRange| {
            it.buffer == range.buffer
                && it.offset < range.offset + range.bytes
                && range.offset < it.offset + it.bytes
        };
        self.ended.as_ref().is_none_or(|(_, writes)| writes.iter().any(meets))
    }
}

impl Playback {
    /// Call it between steps. Says whether the watch has ended.
    fn attend_to_watch(&mut self, kernels: &[OperationId]) -> bool {
        let now = self.machine.now();
        let machine = &mut self.machine;
        let threads = &machine.host.live;
        machine.memory.attend_to_watch(|agent| {
            let writer = threads.values().find(|thread| Some(thread.agent()) == agent);
            writer.map(|thread| thread.code().stack()).unwrap_or_default()
        });
        let sees_kernels = machine.gpu.kernels.keys().any(|id| kernels.contains(id));
        let Some(watch) = machine.memory.write_watch() else { return true };
        watch.sees_kernels = sees_kernels;
        if let Some(last) = &mut watch.last {
            last.time.get_or_insert(now);
        }
        watch.has_ended
    }

    fn describe_write(&self, record: WriteRecord) -> Option<(Write, Option<Copied>)> {
        let agent = record.agent?;
        let thread = match (agent, record.block_and_thread) {
            (Agent::Operation(launch), Some([block, thread])) => Some(GpuThread { launch, block, thread }),
            _ => None,
        };
        let manner = match &record.copied {
            Some(Copied { source, .. }) => WriteKind::Copied(self.machine.buffers.range(
                source.start,
                source.end - source.start,
                &self.machine.memory,
            )),
            None if record.is_declared => WriteKind::Declared,
            None => WriteKind::Stored,
        };
        let time = record.time.unwrap_or(self.machine.now());
        let lines = self.source_lines(&record.stack.unwrap_or_default());
        Some((Write { target: None, time, agent, thread, lines, manner }, record.copied))
    }
}
