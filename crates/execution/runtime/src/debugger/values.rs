//! What a buffer holds at a moment.

use super::catalogue::Entry;
use super::picture::picture;
use super::playback::{Kind, Playback};
use super::text::{Describer, MOST_BYTES};
use super::{Debugger, Outcome};
use streamlanes_debugging::{Life, Moment, Number, Values, View};
use streamlanes_ir::{DataKind, DataType};
use streamlanes_model::BufferId;

const MOST_ELEMENTS: u64 = 4096;
/// How long a run is searched for a use that gives a `void *` buffer a type.
const TYPE_SEARCH_FUEL: u64 = 200_000_000;

impl Debugger {
    pub(super) async fn values(&mut self, view: &View, moment: Moment) -> Outcome<Option<Values>> {
        let Some((id, buffer)) = self.locate(view.buffer, Kind::of(moment)).await? else { return Ok(None) };
        let playback = self.playback_at(moment, &buffer).await?;
        let catalogue = playback.catalogue.borrow();
        let declared = catalogue.buffers[id as usize].element.map(|ty| &playback.info.types[ty]);
        let chosen = view.read_as.map(data_type).or(declared.cloned());
        let ty = chosen.unwrap_or_else(|| data_type(Number::Byte));
        let life = match playback.remains(&buffer) {
            Some(_) => Life::Freed,
            None if playback.is_live(&buffer) => Life::Live,
            None => Life::NotAllocated,
        };
        let length = if life == Life::NotAllocated { 0 } else { buffer.bytes / ty.size };
        let count = view.count.clamp(1, MOST_ELEMENTS);
        let first = if view.first < length { view.first } else { length.saturating_sub(1) / count * count };
        let element = |index: u64| playback.known_bytes(&buffer, index * ty.size, ty.size.min(MOST_BYTES));
        let describer = Describer { info: &playback.info, catalogue: &catalogue, memory: playback };
        let text = |index| element(index).map(|bytes| describer.text(&ty, &bytes));
        Ok(Some(Values {
            buffer: view.buffer,
            life,
            declared_type: declared.map(|ty| ty.name.clone()),
            element_bytes: ty.size,
            length,
            first,
            elements: (first..length.min(first + count)).map(text).collect(),
            picture: view
                .picture_row
                .filter(|_| length > 0)
                .map(|row| picture(length, row, &ty, &playback.info, element)),
        }))
    }

    /// Finds a buffer of the trace in runs of one kind, with its number there.
    pub(super) async fn locate(&mut self, id: BufferId, kind: Kind) -> Outcome<Option<(BufferId, Entry)>> {
        let traced = if kind == Kind::Stepped { Kind::Full } else { kind };
        if self.playbacks.catalogue(traced).borrow().buffers.len() <= id as usize {
            self.search(traced, |playback| playback.catalogue.borrow().buffers.get(id as usize).map(|_| id))
                .await?;
        }
        let Some(identity) = self.playbacks.catalogue(traced).borrow().identity(id) else { return Ok(None) };
        if self.playbacks.catalogue(kind).borrow().find(&identity).is_none() {
            self.search(kind, |playback| playback.catalogue.borrow().find(&identity)).await?;
        }
        let catalogue = self.playbacks.catalogue(kind).borrow();
        Ok(catalogue.find(&identity).map(|id| (id, catalogue.buffers[id as usize].clone())))
    }

    /// Plays until the catalogue has a buffer, and knows its type.
    async fn search(&mut self, kind: Kind, find: impl Fn(&Playback) -> Option<BufferId>) -> Outcome<()> {
        let mut playback = self.playbacks.start(kind)?;
        let mut buffers = 0;
        let mut found = None;
        let is_known = |playback: &mut Playback| {
            let catalogue = playback.catalogue.borrow();
            if std::mem::replace(&mut buffers, catalogue.buffers.len()) < buffers {
                found = found.or_else(|| Some((find(playback)?, playback.machine.fuel.used)));
            }
            found.is_some_and(|(id, fuel)| {
                catalogue.buffers[id as usize].element.is_some()
                    || playback.machine.fuel.used > fuel + TYPE_SEARCH_FUEL
            })
        };
        self.allowance.play(&mut playback, is_known).await;
        Ok(())
    }

    /// A run that has come to the moment, and has the buffer or its remains if it was made by then.
    pub(super) async fn playback_at(&mut self, moment: Moment, buffer: &Entry) -> Outcome<&Playback> {
        let kind = Kind::of(moment);
        let kept = if kind == Kind::Stepped { &mut self.at_step } else { &mut self.at_time };
        let serves = |it: &Playback| it.leads_to(moment) && (it.keeps(buffer) || it.is_live(buffer));
        let playback = match kept.take().filter(serves) {
            Some(playback) => playback,
            None => self.playbacks.start(kind)?,
        };
        let playback = kept.insert(playback);
        playback.keep(buffer);
        playback.aim_at(moment);
        self.allowance.play(playback, |playback| playback.has_reached(moment)).await;
        Ok(playback)
    }
}

impl Playback {
    /// Of the kept buffer. `None` if an estimate has not computed them.
    pub(super) fn known_bytes(&self, buffer: &Entry, offset: u64, length: u64) -> Option<Vec<u8>> {
        let memory = &self.machine.memory;
        let address = buffer.address + offset;
        let mut bytes = vec![0; length as usize];
        let is_known = match self.remains(buffer) {
            Some(remains) => remains.read(offset, &mut bytes),
            None => memory.inspect(address, &mut bytes) && !memory.has_unknown(address, length),
        };
        // Once the host has used an unknown value, nothing is kept track of.
        (is_known && !self.machine.unknowns.host_is_in_doubt()).then_some(bytes)
    }
}

fn data_type(number: Number) -> DataType {
    let (size, kind) = match number {
        Number::Byte => (1, DataKind::Unsigned),
        Number::Short => (2, DataKind::Signed),
        Number::Int => (4, DataKind::Signed),
        Number::Unsigned => (4, DataKind::Unsigned),
        Number::Long => (8, DataKind::Signed),
        Number::Half => (2, DataKind::Float),
        Number::Float => (4, DataKind::Float),
        Number::Double => (8, DataKind::Float),
    };
    DataType { name: number.name().into(), size, kind }
}
