mod compiled;
mod estimates;
mod faults;
mod kernels;
mod machine;
mod memory;
mod random_programs;
mod waiting;
