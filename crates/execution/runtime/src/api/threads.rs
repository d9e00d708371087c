//! The few calls on which the headers build all threads, locks, sleeping and exiting.

use crate::call::{Call, Outcome, ReadValues};
use crate::host::HostThreads;
use crate::journal::Agent;
use crate::machine::Machine;
use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use streamlanes_driver::Driver;
use streamlanes_model::workload::{self, Dependence, Request};
use streamlanes_model::{CallKind, Ending, ThreadId, Time};

const MAX_LIVE_THREADS: usize = 1024;
/// What a yield takes, and a try at a lock that is held.
const YIELD: Time = 5_000;
const FAILED_TRY: Time = 1_000;
/// A sleep of a century stands for any longer one.
const LONGEST_SLEEP: Time = 100 * 365 * 86_400 * 1_000_000_000;

const NO_SUCH_THREAD: u64 = 3;
const TRY_AGAIN: u64 = 11;
const BUSY: u64 = 16;
const WOULD_DEADLOCK: u64 = 35;
const TIMED_OUT: u64 = 110;

/// The types of mutex that may be locked again by their owner, and that say so when they are.
const RECURSIVE: u64 = 1;
const ERROR_CHECKING: u64 = 2;

entries! {
    "__sl_pthread_create" Threads(ThreadCall::Create) => create,
    "pthread_join" Threads(ThreadCall::Join) => join,
    "pthread_cancel" Threads(ThreadCall::Cancel) => cancel,
    "pthread_detach" Plain => |_, _| Ok(()),
    "pthread_self" Plain => |_, call| give(call, u64::from(call.thread) + 1),
    "__sl_pthread_exit" Plain => |machine, call| {
        machine.end_thread(call.key, call.word(0));
        Ok(())
    },
    "pthread_mutex_lock" Threads(ThreadCall::Lock) => |machine, call| lock(machine, call, call.word(0)),
    "pthread_mutex_trylock" Threads(ThreadCall::TryLock) => |machine, call| {
        if try_lock(machine, call, call.word(0)) { Ok(()) } else { pause(machine, call, FAILED_TRY).and_then(|()| give(call, BUSY)) }
    },
    "pthread_mutex_unlock" Threads(ThreadCall::Unlock) => |machine, call| unlock(machine, call, call.word(0)),
    "pthread_cond_wait" Threads(ThreadCall::Wait) => |machine, call| wait(machine, call, None),
    "__sl_cond_wait_until" Threads(ThreadCall::TimedWait) => |machine, call| wait(machine, call, Some(duration(call.word(2)))),
    "pthread_cond_signal" Threads(ThreadCall::Signal) => |machine, call| signal(machine, call, 1),
    "pthread_cond_broadcast" Threads(ThreadCall::Signal) => |machine, call| signal(machine, call, usize::MAX),
    "sched_yield" Yield => |machine, call| pause(machine, call, YIELD),
    "__sl_host_sleep" Sleep => |machine, call| {
        let length = duration(call.word(0));
        let total = machine.memory.read_word(call.word(1))?.saturating_add(length);
        // A nap beside the loops that poll memory must not wake them, or it would hide a deadlock.
        _ = machine.memory.write_unnoticed(call.word(1), &total.to_le_bytes());
        pause(machine, call, length)
    },
    "__sl_exit" Exit => |machine, call| {
        machine.host.exit(call.int(0) & 0xff, &mut machine.driver);
        Ok(())
    },
    "__sl_abort" Plain => |machine, call| {
        machine.end(Ending::Crashed { status: 134, reason: machine.memory.read_text(call.word(0)) });
        Ok(())
    },
}

/// Mutexes and condition variables are known by their addresses, and threads by their keys.
#[derive(Default)]
pub(crate) struct Locks {
    mutexes: FxHashMap<u64, Mutex>,
    conditions: FxHashMap<u64, VecDeque<u32>>,
    /// What each thread that has ended returned, and the span of its end.
    ended: FxHashMap<ThreadId, (u64, Option<u32>)>,
    joiners: Vec<(ThreadId, u32)>,
}

#[derive(Default)]
struct Mutex {
    /// The thread that holds it, and how many times.
    owner: Option<(u32, u32)>,
    waiting: VecDeque<u32>,
    /// The span of the latest unlock.
    unlocked: Option<u32>,
}

impl Locks {
    /// The thread that this one wants to join, or whose mutex it wants.
    pub fn awaited_by(&self, key: u32, threads: &HostThreads) -> Option<Agent> {
        let joined = self.joiners.iter().find(|joiner| joiner.1 == key).map(|joiner| Agent::Thread(joiner.0));
        let owner =
            self.mutexes.values().find(|mutex| mutex.waiting.contains(&key)).and_then(|mutex| mutex.owner);
        joined.or_else(|| Some(threads.live.get(&owner?.0)?.agent()))
    }
}

impl HostThreads {
    pub fn thread_ended(&mut self, thread: ThreadId, value: u64, driver: &mut Driver) {
        let span = driver.mark(thread, workload::Call::new("Thread ends", CallKind::Threads, 0), None);
        driver.end_thread(thread);
        self.locks.ended.insert(thread, (value, span));
        let joiners: Vec<_> = self.locks.joiners.extract_if(.., |(awaited, _)| *awaited == thread).collect();
        joiners.into_iter().for_each(|(_, key)| self.wake_thread(key, None, None, driver));
    }
}

fn give(call: &mut Call, value: u64) -> Outcome {
    call.value = value;
    Ok(())
}

fn pause(machine: &mut Machine, call: &mut Call, length: Time) -> Outcome {
    machine.request(call, Request::Sleep(length));
    Ok(())
}

fn duration(nanoseconds: u64) -> Time {
    ((nanoseconds as i64).max(0) as Time).min(LONGEST_SLEEP)
}

fn create(machine: &mut Machine, call: &mut Call) -> Outcome {
    let function =
        machine.executable.function_at(call.word(2)).filter(|_| machine.host.live.len() < MAX_LIVE_THREADS);
    let Some(function) = function else { return give(call, TRY_AGAIN) };
    let thread = machine
        .host
        .spawn_thread(
            function,
            &[call.word(3), call.word(4)],
            &machine.executable,
            &mut machine.memory,
            &mut machine.driver,
        )
        .id;
    machine.driver.mark(
        thread,
        workload::Call::new("Thread starts", CallKind::Threads, 0),
        call.timing.span(),
    );
    machine.request(call, Request::StartThread);
    machine.write_word(call.word(0), u64::from(thread) + 1)
}

fn join(machine: &mut Machine, call: &mut Call) -> Outcome {
    let thread = call.unsigned(0).wrapping_sub(1);
    if let Some((value, span)) = machine.host.locks.ended.remove(&thread) {
        machine.driver.order_after(&call.timing, span);
        return if call.word(1) == 0 { Ok(()) } else { machine.write_word(call.word(1), value) };
    }
    if key_of(machine, thread).is_none() {
        return give(call, NO_SUCH_THREAD);
    }
    machine.host.locks.joiners.push((thread, call.key));
    call.asleep = Some(None);
    call.then = Some(join);
    Ok(())
}

/// The thread ends at once, and not at its next cancellation point.
fn cancel(machine: &mut Machine, call: &mut Call) -> Outcome {
    const CANCELED: u64 = u64::MAX;
    let Some(key) = key_of(machine, call.unsigned(0).wrapping_sub(1)) else {
        return give(call, NO_SUCH_THREAD);
    };
    let mutexes = machine.host.locks.mutexes.values_mut().map(|mutex| &mut mutex.waiting);
    mutexes
        .chain(machine.host.locks.conditions.values_mut())
        .for_each(|queue| queue.retain(|&other| other != key));
    machine.end_thread(key, CANCELED);
    Ok(())
}

fn key_of(machine: &Machine, thread: ThreadId) -> Option<u32> {
    let mut live = machine.host.live.iter();
    live.find(|(_, other)| other.id == thread && other.host_function.is_none()).map(|(&key, _)| key)
}

fn try_lock(machine: &mut Machine, call: &Call, address: u64) -> bool {
    let is_recursive = machine.memory.read_word(address) == Ok(RECURSIVE);
    let mutex = machine.host.locks.mutexes.entry(address).or_default();
    let (owner, count) = mutex.owner.get_or_insert((call.key, 0));
    if *owner != call.key || *count > 0 && !is_recursive {
        return false;
    }
    *count += 1;
    machine.driver.order_after(&call.timing, mutex.unlocked);
    true
}

fn lock(machine: &mut Machine, call: &mut Call, address: u64) -> Outcome {
    if try_lock(machine, call, address) {
        return Ok(());
    }
    let checks_errors = machine.memory.read_word(address) == Ok(ERROR_CHECKING);
    let mutex = machine.host.locks.mutexes.entry(address).or_default();
    if checks_errors && mutex.owner.is_some_and(|(owner, _)| owner == call.key) {
        return give(call, WOULD_DEADLOCK);
    }
    mutex.waiting.push_back(call.key);
    call.asleep = Some(None);
    Ok(())
}

/// The mutex goes straight to the thread that has waited longest.
fn unlock(machine: &mut Machine, call: &mut Call, address: u64) -> Outcome {
    let mutex = machine.host.locks.mutexes.entry(address).or_default();
    mutex.owner = mutex.owner.filter(|&(_, count)| count > 1).map(|(owner, count)| (owner, count - 1));
    if mutex.owner.is_none() {
        mutex.unlocked = call.timing.span();
        if let Some(next) = mutex.waiting.pop_front() {
            mutex.owner = Some((next, 1));
            machine.host.wake_thread(next, None, call.timing.span(), &mut machine.driver);
        }
    }
    Ok(())
}

fn wait(machine: &mut Machine, call: &mut Call, deadline: Option<Time>) -> Outcome {
    unlock(machine, call, call.word(1))?;
    machine.driver.depends_on(Dependence::Threads);
    // The waiting has a span of its own, since the unlock comes before other threads' work and it after.
    machine.driver.split_call(&mut call.timing);
    machine.host.locks.conditions.entry(call.word(0)).or_default().push_back(call.key);
    call.asleep = Some(deadline);
    call.value = TIMED_OUT;
    call.then = Some(|machine, call| {
        machine.host.locks.conditions.entry(call.word(0)).or_default().retain(|&key| key != call.key);
        lock(machine, call, call.word(1))
    });
    Ok(())
}

fn signal(machine: &mut Machine, call: &mut Call, most: usize) -> Outcome {
    let waiting = machine.host.locks.conditions.entry(call.word(0)).or_default();
    let woken: Vec<u32> = waiting.drain(..most.min(waiting.len())).collect();
    woken
        .into_iter()
        .for_each(|key| machine.host.wake_thread(key, Some(0), call.timing.span(), &mut machine.driver));
    Ok(())
}
