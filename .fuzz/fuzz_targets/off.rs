#![no_main]

libfuzzer_sys::fuzz_target!(init: raypick_fuzz::start(), |data: &[u8]| raypick_fuzz::model("model.off", data));
