//! Hands the faces and the lines of a roll to `roll.ts`. Going through JSON would take longer than
//! the roll does.

use dicevm::{Roll, Value};
use js_sys::Array;
use wasm_bindgen::prelude::*;

use crate::value::{is_safe_integer, to_array, to_js};

#[wasm_bindgen]
extern "C" {
    pub type RollBuilder;

    #[wasm_bindgen(method)]
    fn start(this: &RollBuilder, faces: &[f64], capped: bool);

    #[wasm_bindgen(method, js_name = start)]
    fn start_with_bigints(this: &RollBuilder, faces: Array, capped: bool);

    #[wasm_bindgen(method, js_name = addLine)]
    fn add_line(this: &RollBuilder, list: u8, name: Option<&str>, total: JsValue, text: &str);
}

impl RollBuilder {
    pub fn fill(&self, roll: &Roll) {
        let faces = roll.faces().iter().copied();
        if faces.clone().all(is_safe_integer) {
            self.start(&faces.map(|face| face as f64).collect::<Vec<_>>(), roll.is_capped());
        } else {
            let faces: Vec<_> = faces.map(Value::Integer).collect();
            self.start_with_bigints(to_array(&faces), roll.is_capped());
        }
        for (list, lines) in (0..).zip([roll.outputs(), roll.lets(), roll.vars()]) {
            for line in lines {
                self.add_line(list, line.name(), to_js(line.total()), line.text());
            }
        }
    }
}
