//! The CUDA API and host threads: joins the executor and the scheduler.
