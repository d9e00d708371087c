//! Functions that the headers carry out. They call here to fail, so that the error is kept and explained like any other.

use super::device::device_number;
use crate::call::{Call, Error, Outcome, require};
use crate::machine::Machine;

entries! {
    "__sl_cudaChooseDevice" Lookup => holds,
    "__sl_cudaDeviceGetPCIBusId" Lookup => holds,
    "__sl_cudaDeviceSetSharedMemConfig" Lookup => holds,
    "__sl_cudaMalloc3D" Lookup => holds,
    "__sl_cudaMemset3D" Lookup => holds,
    "__sl_cudaMemPrefetchAsync" Lookup => holds,
    "__sl_cudaMemAdvise" Lookup => holds,
    "__sl_cudaMemcpyBatchAsync" Lookup => holds,
    "__sl_cudaStreamGetAttribute" Lookup => holds,
    "__sl_cudaStreamSetAttribute" Lookup => holds,
    "__sl_cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags" Lookup => |machine, call| machine.cuda.check_flags(call.unsigned(0) != 0),
    "__sl_cudaInitDevice" Lookup => |machine, call| device_number(machine, call.int(0)).map(drop),
    "__sl_cudaDeviceGetByPCIBusId" Lookup => |_, _| Err(Error::InvalidDevice),
}

fn holds(_: &mut Machine, call: &mut Call) -> Outcome {
    require(call.unsigned(0) != 0, Error::InvalidValue)
}
