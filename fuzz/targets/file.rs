#![no_main]

streamlanes_fuzz::fuzz!(File);
