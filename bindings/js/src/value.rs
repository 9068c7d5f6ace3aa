//! The library's values as JavaScript's. Each is what parsing its [JSON](crate::json) would give.

use dicevm::Value;
use js_sys::Array;
use wasm_bindgen::JsValue;

/// JavaScript's `Number.MAX_SAFE_INTEGER`.
pub const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;

pub fn is_safe_integer(integer: i64) -> bool {
    integer.unsigned_abs() <= MAX_SAFE_INTEGER
}

/// `None` for a value that has any other type in JavaScript.
pub fn as_number(value: &Value) -> Option<f64> {
    match (value, value.as_i64()) {
        (Value::Boolean(_), _) => None,
        (_, Some(whole)) => is_safe_integer(whole).then_some(whole as f64),
        (_, None) => value.as_f64(),
    }
}

pub fn to_js(value: &Value) -> JsValue {
    match value {
        Value::Boolean(boolean) => JsValue::from_bool(*boolean),
        Value::Text(text) => JsValue::from_str(text),
        Value::List(entries) => to_array(entries).into(),
        // What is left is a number, or else an integer that needs a bigint.
        _ => as_number(value).map_or_else(|| value.as_i64().into(), JsValue::from_f64),
    }
}

pub fn to_array(values: &[Value]) -> Array {
    values.iter().map(to_js).collect()
}
