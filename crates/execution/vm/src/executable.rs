//! A program whose variables have been placed in memory.

use std::cell::{Cell, OnceCell, RefCell};

use rustc_hash::{FxHashMap, FxHashSet};
use streamlanes_ir::{Callee, Effect, ExternId, Function, FunctionId, GlobalId, Intrinsic, Operation};
use streamlanes_ir::{LocationId, Program, Side, Storage, Symbol};

use crate::code::{Code, Target, lower};
use crate::device::{EvenLaunches, ProbedLaunches, SharedLayout, Variants};
use crate::host::HotLoops;
use crate::load_uses::{LoadUse, load_uses, updates};
use crate::memory::{FUNCTION_WINDOW, offset_of, window_base, window_of};
use crate::pace::showing_pace;
use crate::scalar::QuickCode;
use crate::{Fault, FaultKind, Memory, Space};

/// Functions lie this far apart, which leaves the low bits of their addresses free for tags.
const FUNCTION_SPACING: u64 = 16;

pub struct Executable {
    program: Program,
    /// For each variable, the address of each GPU's copy, or of its only one. That of a shared or
    /// thread-local variable stands for the copy of whoever uses it.
    addresses: Vec<Vec<u64>>,
    globals_by_window: FxHashMap<u32, GlobalId>,
    skippable: Vec<bool>,
    generators: Vec<ExternId>,
    /// Functions are prepared when they first run, as most of a program's never do.
    prepared: Vec<Prepared>,
    polling: OnceCell<Vec<bool>>,
    showing_pace: OnceCell<Vec<bool>>,
    unrepeatable: OnceCell<Vec<bool>>,
    printing: OnceCell<Vec<bool>>,
    allocating: OnceCell<Vec<bool>>,
    load_uses: OnceCell<FxHashMap<LocationId, LoadUse>>,
    updates: OnceCell<FxHashSet<LocationId>>,
    calling_runtime: OnceCell<Vec<bool>>,
    /// One for each GPU.
    pub(crate) heaps: Vec<RefCell<DeviceHeap>>,
    /// The fuel that has been used while estimating.
    pub(crate) estimating_fuel: Cell<u64>,
}

/// What `malloc` in kernels has handed out: the size of each block by its address, and their sum.
#[derive(Default)]
pub(crate) struct DeviceHeap {
    pub blocks: FxHashMap<u64, u64>,
    pub used: u64,
}

#[derive(Default)]
struct Prepared {
    even_launches: RefCell<EvenLaunches>,
    probed_launches: RefCell<ProbedLaunches>,
    code: OnceCell<Code>,
    quick: OnceCell<QuickCode>,
    hot_loops: OnceCell<HotLoops>,
    variants: RefCell<Variants>,
    needs_clock: OnceCell<bool>,
    shared: OnceCell<SharedLayout>,
}

/// Why a program cannot be put into memory.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error("{name} is too large, with {bytes} bytes")]
    TooLarge { name: String, bytes: u64 },
    #[error("{}", .0.message)]
    Initializer(Box<crate::Fault>),
    #[error("the program's arguments do not fit in memory")]
    Arguments,
}

impl Executable {
    pub fn load(program: Program, memory: &mut Memory, gpus: u32) -> Result<Self, LoadError> {
        let mut addresses = Vec::new();
        let mut globals_by_window = FxHashMap::default();
        for (id, global) in (0..).map(GlobalId).zip(&program.globals) {
            let (spaces, size) = match global.storage {
                Storage::Host | Storage::ThreadLocal => (vec![Space::Pageable], global.size),
                Storage::ReadOnly => (vec![Space::ReadOnly], global.size),
                Storage::Managed => (vec![Space::Managed], global.size),
                Storage::Device | Storage::Constant => {
                    ((0..gpus.max(1)).map(Space::Device).collect(), global.size)
                }
                Storage::Shared | Storage::DynamicShared => (vec![Space::Device(0)], 0),
            };
            let name =
                if global.name.is_empty() { "a constant".into() } else { format!("`{}`", global.name) };
            let copies: Option<Vec<_>> =
                spaces.into_iter().map(|it| memory.allocate(size, it, &name)).collect();
            let copies = copies.ok_or_else(|| LoadError::TooLarge { name: name.clone(), bytes: size })?;
            globals_by_window.extend(copies.iter().map(|&address| (window_of(address), id)));
            addresses.push(copies);
        }
        let executable = Self {
            addresses,
            globals_by_window,
            skippable: vec![false; program.externs.len()],
            generators: Vec::new(),
            prepared: program.functions.iter().map(|_| Prepared::default()).collect(),
            polling: OnceCell::new(),
            showing_pace: OnceCell::new(),
            unrepeatable: OnceCell::new(),
            printing: OnceCell::new(),
            allocating: OnceCell::new(),
            heaps: (0..gpus.max(1)).map(|_| RefCell::default()).collect(),
            load_uses: OnceCell::new(),
            updates: OnceCell::new(),
            calling_runtime: OnceCell::new(),
            estimating_fuel: Cell::new(0),
            program,
        };
        for (id, copies) in (0..).map(GlobalId).zip(&executable.addresses) {
            for (device, &address) in
                (0..).zip(copies).filter(|(_, address)| !executable.is_shared(**address))
            {
                executable
                    .initialize(id, address, device, memory)
                    .map_err(|fault| LoadError::Initializer(Box::new(fault)))?;
            }
        }
        Ok(executable)
    }

    /// Gives a GPU's variables their first values again, and empties its heap.
    pub fn reset_device(&self, device: u32, memory: &mut Memory) {
        for (id, global) in (0..).map(GlobalId).zip(&self.program.globals) {
            if matches!(global.storage, Storage::Device | Storage::Constant) {
                let address = self.global_address(id, device);
                // Both have worked once, when it was loaded.
                memory
                    .fill(address, 0, global.size)
                    .and_then(|()| self.initialize(id, address, device, memory))
                    .ok();
            }
        }
        for address in self.heaps[device as usize].take().blocks.into_keys() {
            memory.free(address);
        }
    }

    pub fn program(&self) -> &Program {
        &self.program
    }

    /// Lets an estimate skip trips of loops that call this extern. Call it before anything runs.
    pub fn set_skippable(&mut self, id: ExternId) {
        self.skippable[id.index()] = true;
    }

    /// Says that this extern takes no arguments, touches no memory and never fails, like `rand`.
    /// Call it before anything runs.
    pub fn set_generator(&mut self, id: ExternId) {
        self.generators.push(id);
    }

    pub fn function_address(&self, id: FunctionId) -> u64 {
        window_base(FUNCTION_WINDOW) + u64::from(id.0) * FUNCTION_SPACING
    }

    pub fn function_at(&self, address: u64) -> Option<FunctionId> {
        let id = FunctionId((offset_of(address) / FUNCTION_SPACING) as u32);
        (self.function_address(id) == address && id.index() < self.program.functions.len()).then_some(id)
    }

    /// The variable that holds an address, and the offset in it.
    pub fn global_at(&self, address: u64) -> Option<(GlobalId, u64)> {
        let id = *self.globals_by_window.get(&window_of(address))?;
        let global = &self.program.globals[id.index()];
        let is_inside = global.storage == Storage::DynamicShared || offset_of(address) <= global.size;
        is_inside.then_some((id, offset_of(address)))
    }

    pub fn global_address(&self, id: GlobalId, device: u32) -> u64 {
        let copies = &self.addresses[id.index()];
        *copies.get(device as usize).unwrap_or(&copies[0])
    }

    /// The `__shared__` variables of a kernel and of all that it may call.
    pub fn static_shared_bytes(&self, kernel: FunctionId) -> u64 {
        self.shared_layout(kernel).static_bytes
    }

    /// Gives one copy of a variable its initial value.
    pub(crate) fn initialize(
        &self,
        id: GlobalId,
        address: u64,
        device: u32,
        memory: &mut Memory,
    ) -> Result<(), Fault> {
        let global = &self.program.globals[id.index()];
        memory.write(address, &global.bytes)?;
        global.relocations.iter().try_for_each(|relocation| {
            let value = self.symbol_address(relocation.target, device).wrapping_add_signed(relocation.addend);
            memory.write(address + relocation.offset, &value.to_le_bytes())
        })
    }

    pub(crate) fn symbol_address(&self, symbol: Symbol, device: u32) -> u64 {
        match symbol {
            Symbol::Global(id) => self.global_address(id, device),
            Symbol::Function(id) => self.function_address(id),
        }
    }

    /// Whether the variable's address depends on who asks, in code of that side.
    pub(crate) fn has_copies(&self, id: GlobalId, side: Side) -> bool {
        match side {
            Side::Host => self.program.globals[id.index()].storage == Storage::ThreadLocal,
            Side::Device => self.addresses[id.index()].len() > 1,
        }
    }

    pub(crate) fn is_shared(&self, address: u64) -> bool {
        let storage = self
            .globals_by_window
            .get(&window_of(address))
            .map(|id| self.program.globals[id.index()].storage);
        matches!(storage, Some(Storage::Shared | Storage::DynamicShared))
    }

    pub(crate) fn even_launches(&self, kernel: FunctionId) -> &RefCell<EvenLaunches> {
        &self.prepared[kernel.index()].even_launches
    }

    pub(crate) fn probed_launches(&self, kernel: FunctionId) -> &RefCell<ProbedLaunches> {
        &self.prepared[kernel.index()].probed_launches
    }

    /// About how many `nvcc` would give each thread of a kernel. 0 for one that waits.
    pub fn estimated_registers(&self, kernel: FunctionId) -> u32 {
        self.code(kernel).plan.registers
    }

    pub(crate) fn variants(&self, kernel: FunctionId) -> &RefCell<Variants> {
        &self.prepared[kernel.index()].variants
    }

    pub(crate) fn hot_loops(&self, id: FunctionId) -> &HotLoops {
        self.prepared[id.index()].hot_loops.get_or_init(|| HotLoops::new(self.code(id)))
    }

    pub(crate) fn is_generator(&self, id: ExternId) -> bool {
        self.generators.contains(&id)
    }

    pub(crate) fn is_skippable(&self, id: ExternId) -> bool {
        self.skippable[id.index()]
    }

    pub(crate) fn function(&self, id: FunctionId) -> &Function {
        &self.program.functions[id.index()]
    }

    pub(crate) fn code(&self, id: FunctionId) -> &Code {
        self.prepared[id.index()].code.get_or_init(|| lower(self, self.function(id)))
    }

    pub(crate) fn quick_code(&self, id: FunctionId) -> &QuickCode {
        self.prepared[id.index()].quick.get_or_init(|| QuickCode::new(self.code(id), &self.generators))
    }

    pub(crate) fn shared_layout(&self, kernel: FunctionId) -> &SharedLayout {
        self.prepared[kernel.index()].shared.get_or_init(|| SharedLayout::new(self, kernel))
    }

    /// The function that code of `side` reaches by calling through a pointer.
    pub(crate) fn callee_at(&self, address: u64, side: Side) -> Result<FunctionId, Fault> {
        let problem = match self.function_at(address).map(|id| (id, self.function(id))) {
            Some((_, function)) if function.kernel.is_some() => {
                format!("the kernel `{}`, which can only be launched", function.name)
            }
            Some((id, function)) if function.side == side => return Ok(id),
            Some((_, function)) if side == Side::Host => format!("`{}`, which is device code", function.name),
            Some((_, function)) => format!("`{}`, whose address was taken on the host", function.name),
            None if address == 0 => "nothing: it is null".into(),
            None => format!("address {address:#x}, where there is no function"),
        };
        Err(Fault::fatal(FaultKind::BadCall, format!("call through a pointer to {problem}")))
    }

    /// Whether a call may read a clock, or memory that other threads write.
    pub(crate) fn may_poll(&self, target: Target) -> bool {
        let polls = |operation: &Operation| match operation {
            Operation::Load { volatile, .. } => *volatile,
            Operation::Call { callee: Callee::Intrinsic(intrinsic), .. } => {
                matches!(intrinsic, Intrinsic::Atomic(_) | Intrinsic::Effect(Effect::Clock | Effect::Sleep))
            }
            _ => false,
        };
        match target {
            Target::Function(id) => self.polling.get_or_init(|| self.functions_reaching(polls))[id.index()],
            Target::Pointer(_) => true,
            Target::Extern(_) => false,
        }
    }

    /// As [`Code::needs_clock`].
    pub(crate) fn needs_clock(&self, kernel: FunctionId) -> bool {
        *self.prepared[kernel.index()].needs_clock.get_or_init(|| self.code(kernel).needs_clock())
    }

    /// What the program does with the bytes that it reads at this place.
    pub fn load_use(&self, location: LocationId) -> LoadUse {
        let uses = self.load_uses.get_or_init(|| load_uses(&self.program));
        uses.get(&location).copied().unwrap_or(LoadUse::Unused)
    }

    /// Whether the store at this place only ever follows a use of what it replaces.
    pub fn is_update(&self, location: LocationId) -> bool {
        self.updates.get_or_init(|| updates(&self.program)).contains(&location)
    }

    pub fn prints(&self, kernel: FunctionId) -> bool {
        self.printing.get_or_init(|| self.functions_having(Effect::Printf))[kernel.index()]
    }

    pub fn allocates(&self, kernel: FunctionId) -> bool {
        self.allocating.get_or_init(|| self.functions_having(Effect::DeviceMalloc))[kernel.index()]
    }

    fn functions_having(&self, effect: Effect) -> Vec<bool> {
        let wanted = Callee::Intrinsic(Intrinsic::Effect(effect));
        self.functions_reaching(
            |operation| matches!(operation, Operation::Call { callee, .. } if *callee == wanted),
        )
    }

    /// Whether what a kernel does follows from its arguments and from memory alone.
    pub fn is_repeatable(&self, kernel: FunctionId) -> bool {
        use Effect::*;
        let looks_beyond = |operation: &Operation| match *operation {
            Operation::Call { callee: Callee::Intrinsic(Intrinsic::Effect(effect)), .. } => {
                matches!(effect, Clock | Sleep | DeviceMalloc | DeviceFree | DeclareRead | DeclareWrite)
            }
            Operation::Call { callee, .. } => matches!(callee, Callee::Pointer(_)),
            _ => false,
        };
        !self.unrepeatable.get_or_init(|| self.functions_reaching(looks_beyond))[kernel.index()]
    }

    /// Whether the speed of a kernel can show before it ends: to itself, to other work, or on the terminal.
    pub fn shows_pace(&self, kernel: FunctionId) -> bool {
        self.showing_pace.get_or_init(|| self.with_callers(showing_pace(self)))[kernel.index()]
    }

    /// Whether a call may reach an extern that must not be skipped.
    pub(crate) fn may_call_runtime(&self, target: Target) -> bool {
        let calls = |operation: &Operation| matches!(operation, Operation::Call { callee: Callee::Extern(id), .. } if !self.is_skippable(*id));
        match target {
            Target::Function(id) => {
                self.calling_runtime.get_or_init(|| self.functions_reaching(calls))[id.index()]
            }
            Target::Pointer(_) => false,
            Target::Extern(id) => !self.is_skippable(id),
        }
    }

    /// For each function, whether it or one that it calls directly has such an operation.
    fn functions_reaching(&self, matches: impl Fn(&Operation) -> bool) -> Vec<bool> {
        self.with_callers(self.program.functions.iter().map(|it| operations(it).any(&matches)).collect())
    }

    /// Marks the functions that call a marked one, directly or not.
    fn with_callers(&self, marked: Vec<bool>) -> Vec<bool> {
        let count = marked.len();
        let mut callers = vec![Vec::new(); count];
        let mut found = Vec::from_iter((0..count).filter(|&it| marked[it]));
        for (index, function) in self.program.functions.iter().enumerate() {
            for operation in operations(function) {
                if let Operation::Call { callee: Callee::Function(id), .. } = operation {
                    callers[id.index()].push(index);
                }
            }
        }
        let mut reaching = vec![false; count];
        while let Some(index) = found.pop() {
            reaching[index] = true;
            found.append(&mut callers[index]);
        }
        reaching
    }
}

pub(crate) fn operations(function: &Function) -> impl Iterator<Item = &Operation> {
    function.blocks.iter().flat_map(|block| &block.instructions).map(|instruction| &instruction.operation)
}
