#![no_main]

libfuzzer_sys::fuzz_target!(init: raypick_fuzz::start(), |data: &[u8]| raypick_fuzz::model("model.gltf", data));

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    raypick_fuzz::mutate_json(data, size, max_size, seed)
});
