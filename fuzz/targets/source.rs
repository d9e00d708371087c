#![no_main]

streamlanes_fuzz::fuzz!(Source);
