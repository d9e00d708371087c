//! Streams, hardware queues, engines and block placement in simulated time.
