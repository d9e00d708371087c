//! A whole buffer as a picture.

use super::Values;
use leptos::{ev, html, prelude::*};
use streamlanes_debugging::{Picture, Pixel};
use wasm_bindgen::{Clamped, prelude::*};

/// From the least number to the greatest. Each is lighter than the last, so that no hue has to be told apart.
const RAMP: [[f64; 3]; 3] = [[30.0, 30.0, 90.0], [32.0, 150.0, 140.0], [252.0, 232.0, 70.0]];
const NOT_FINITE: [u8; 4] = [235, 40, 70, 255];
const UNKNOWN: [u8; 4] = [140, 140, 140, 255];

#[wasm_bindgen]
extern "C" {
    type ImageData;
    #[wasm_bindgen(constructor)]
    fn new(bytes: Clamped<&[u8]>, width: u32) -> ImageData;

    type Context;
    #[wasm_bindgen(method, js_name = putImageData)]
    fn put_image_data(this: &Context, image: &ImageData, x: u32, y: u32);
}

fn colour(pixel: Pixel) -> [u8; 4] {
    let shade = match pixel {
        Pixel::Shade(shade) => f64::from(shade) / 128.0,
        Pixel::NotFinite => return NOT_FINITE,
        Pixel::Unknown => return UNKNOWN,
        Pixel::PastTheEnd => return [0; 4],
    };
    let from = RAMP[shade as usize];
    let to = RAMP[shade as usize + 1];
    let [red, green, blue] =
        [0, 1, 2].map(|part| (from[part] + (to[part] - from[part]) * shade.fract()) as u8);
    [red, green, blue, u8::MAX]
}

fn height(picture: &Picture) -> u32 {
    picture.pixels.len() as u32 / picture.width
}

fn legend(picture: &Picture) -> String {
    let mut text = match &picture.least_and_greatest {
        Some([least, greatest]) if least == greatest => format!("All that is shown is {least}."),
        Some([least, greatest]) => format!("From {least} (dark) to {greatest} (light)."),
        None => String::new(),
    };
    for (pixel, meaning) in
        [(Pixel::NotFinite, " Red is infinite or not a number."), (Pixel::Unknown, " Grey is unknown.")]
    {
        if picture.pixels.contains(&pixel) {
            text += meaning;
        }
    }
    match picture.strides[0] * picture.strides[1] {
        1 => text,
        stride => format!("{text} One element in {stride} is shown."),
    }
}

pub fn picture(values: Values) -> AnyView {
    let picture = Memo::new(move |_| values.current()?.picture.clone());
    let canvas = NodeRef::<html::Canvas>::new();
    Effect::new(move |_| {
        let canvas = canvas.get()?;
        let picture = picture.get()?;
        canvas.set_width(picture.width);
        canvas.set_height(height(&picture));
        let bytes: Vec<u8> = picture.pixels.iter().copied().flat_map(colour).collect();
        let context: Context = canvas.get_context("2d").ok()??.unchecked_into();
        context.put_image_data(&ImageData::new(Clamped(&bytes), picture.width), 0, 0);
        Some(())
    });
    let choose = move |event: ev::MouseEvent| {
        let (Some(canvas), Some(picture)) = (canvas.get_untracked(), picture.get_untracked()) else { return };
        let pixel = |at: i32, side: i32, pixels: u32| {
            (at.max(0) as u32 * pixels / side.max(1) as u32).min(pixels - 1)
        };
        let x = pixel(event.offset_x(), canvas.client_width(), picture.width);
        values.select_element(
            picture.element_at(x, pixel(event.offset_y(), canvas.client_height(), height(&picture))),
        );
    };
    let set_row = move |event| values.picture_row.set(Some(event_target_value(&event).parse().unwrap_or(0)));
    let read = move |what: fn(&Picture) -> String| picture.read().as_ref().map(what).unwrap_or_default();
    view! {
        <div class="picture" hidden=move || picture.read().is_none()>
            <canvas node_ref=canvas role="img" aria-label="The whole buffer" on:click=choose />
            <div>
                <label class="index">"Row length"<input type="number" min="1" prop:value=move || read(|it| it.row.to_string()) on:change=set_row /></label>
                <p class="hint">{move || read(legend)}</p>
            </div>
        </div>
    }
    .into_any()
}
